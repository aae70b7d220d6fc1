//! The memory that `arcrt-check` shares with every process of a run.
//!
//! It is a file beside the log, which each process maps as it starts. Writing to it then takes no
//! descriptor, path or permission, so it works after `setuid`, `chroot` or `closefrom`. It holds
//! lines as the log does, and remembers which bugs have been shown.
//!
//! Every access is relaxed: each word stands alone, and `arcrt-check` reads the lines only after
//! it has waited for the program.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const WORD: usize = size_of::<u64>();
const SIGNATURE: u64 = u64::from_le_bytes(*b"arcrtsp1");

// The words of the file, by index.
const SIGNATURE_AT: usize = 0;
const DEVICE_AT: usize = 1;
const INODE_AT: usize = 2;
const CLOSED_AT: usize = 3;
const USED_AT: usize = 4;
const DROPPED_AT: usize = 5;
const UNFINISHED_AT: usize = 6;
const SHOWN_AT: usize = 8;
const SHOWN_SLOTS: usize = 4096;
const LINES_AT: usize = SHOWN_AT + SHOWN_SLOTS;
const WORDS: usize = (4 << 20) / WORD;

/// An open file, by its device and inode.
pub type Stream = (u64, u64);

/// How much of the spool a line may use.
#[derive(Clone, Copy)]
pub enum Share {
    /// For a line that can go to the log instead.
    Half,
    All,
}

/// What a spool's file holds.
#[derive(PartialEq, Debug)]
pub struct Contents<'a> {
    /// Whatever a killed process left unwritten reads as zeros.
    pub lines: &'a [u8],
    /// How many findings did not fit.
    pub dropped: u64,
    /// How many reports were begun and never ended.
    pub unfinished: u64,
}

fn word_of(bytes: &[u8], index: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(index * WORD..)?.first_chunk()?))
}

#[derive(Clone, Copy)]
pub struct Spool<'a>(&'a [AtomicU64; WORDS]);

impl<'a> Spool<'a> {
    pub const BYTES: usize = WORDS * WORD;
    pub const WORDS: usize = WORDS;
    pub const HEADER: usize = SHOWN_AT * WORD;
    /// A byte that is not zero at this offset says that nobody will read any more lines.
    pub const CLOSED_OFFSET: u64 = (CLOSED_AT * WORD) as u64;

    pub fn beside(log: &Path) -> PathBuf {
        let mut path = log.as_os_str().to_owned();
        path.push(".spool");
        path.into()
    }

    /// How a new spool begins. The rest is zeros. `stderr` is that of `arcrt-check`.
    pub fn header((device, inode): Stream) -> [u8; Spool::HEADER] {
        let mut bytes = [0; Spool::HEADER];
        for (index, word) in [(SIGNATURE_AT, SIGNATURE), (DEVICE_AT, device), (INODE_AT, inode)] {
            bytes[index * WORD..][..WORD].copy_from_slice(&word.to_le_bytes());
        }
        bytes
    }

    /// How many bytes of the file are in use, going by its header.
    pub fn length(bytes: &[u8]) -> Option<usize> {
        let used = usize::try_from(word_of(bytes, USED_AT)?).ok()?;
        (used <= WORDS - LINES_AT).then(|| (LINES_AT + used) * WORD)
    }

    pub fn contents(bytes: &[u8]) -> Option<Contents<'_>> {
        Some(Contents {
            lines: bytes.get(LINES_AT * WORD..Self::length(bytes)?)?,
            dropped: word_of(bytes, DROPPED_AT)?,
            unfinished: word_of(bytes, UNFINISHED_AT)?,
        })
    }

    pub fn new(words: &'a [AtomicU64]) -> Option<Self> {
        let spool = Self(words.try_into().ok()?);
        (spool.word(SIGNATURE_AT) == SIGNATURE).then_some(spool)
    }

    fn word(self, index: usize) -> u64 {
        self.0[index].load(Relaxed)
    }

    /// Whether `arcrt-check` is still waiting for the program.
    pub fn is_open(self) -> bool {
        self.word(CLOSED_AT) == 0
    }

    pub fn is_own_stderr(self, stream: Stream) -> bool {
        self.is_open() && stream == (self.word(DEVICE_AT), self.word(INODE_AT))
    }

    /// Returns false if there is no room. It does not allocate.
    pub fn append(self, line: &[u8], share: Share) -> bool {
        let lines = &self.0[LINES_AT..];
        let room = if matches!(share, Share::Half) { lines.len() / 2 } else { lines.len() };
        let reserve = |used: u64| {
            used.checked_add(line.len().div_ceil(WORD) as u64).filter(|&end| end <= room as u64)
        };
        let start = self.is_open().then(|| self.0[USED_AT].fetch_update(Relaxed, Relaxed, reserve));
        let Some(Ok(start)) = start else { return false };
        for (word, piece) in lines[start as usize..].iter().zip(line.chunks(WORD)) {
            let mut padded = [b'\n'; WORD];
            padded[..piece.len()].copy_from_slice(piece);
            word.store(u64::from_le_bytes(padded), Relaxed);
        }
        true
    }

    pub fn count_dropped(self) {
        self.0[DROPPED_AT].fetch_add(1, Relaxed);
    }

    pub fn begin_report(self) {
        self.0[UNFINISHED_AT].fetch_add(1, Relaxed);
    }

    pub fn end_report(self) {
        self.0[UNFINISHED_AT].fetch_sub(1, Relaxed);
    }

    /// Whether the caller is the first to show this bug. Once the table is full, everyone is.
    pub fn claim(self, bug: u64) -> bool {
        let key = bug.max(1);
        let slots = self.0[SHOWN_AT..LINES_AT].iter().cycle().skip(key as usize % SHOWN_SLOTS);
        // A full table is passed over much faster by loads alone.
        let mut outcomes = slots.take(SHOWN_SLOTS).map(|slot| match slot.load(Relaxed) {
            0 => slot.compare_exchange(0, key, Relaxed, Relaxed),
            taken => Err(taken),
        });
        outcomes.find(|outcome| outcome.is_ok() || *outcome == Err(key)) != Some(Err(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mapped() -> Vec<AtomicU64> {
        let word = |bytes: &[u8]| u64::from_le_bytes(bytes.try_into().unwrap()).into();
        let mut words: Vec<_> = Spool::header((3, 4)).chunks(WORD).map(word).collect();
        words.resize_with(WORDS, AtomicU64::default);
        words
    }

    #[test]
    fn half_is_kept_for_lines_that_have_nowhere_else_to_go() {
        let words = mapped();
        let spool = Spool::new(&words).unwrap();
        let third = vec![b'x'; Spool::BYTES / 3];
        assert!(spool.append(b"first line\n", Share::Half) && spool.append(&third, Share::Half));
        assert!(!spool.append(&third, Share::Half) && spool.append(&third, Share::All));
        assert!(!spool.append(&third, Share::All));
        spool.count_dropped();

        let file: Vec<_> = words.iter().flat_map(|word| word.load(Relaxed).to_le_bytes()).collect();
        let Contents { lines, dropped, .. } = Spool::contents(&file).unwrap();
        assert!(lines.starts_with(b"first line\n\n\n\n\n\nxxx"));
        assert_eq!(lines.iter().filter(|&&byte| byte == b'x').count(), 2 * third.len());
        assert_eq!(dropped, 1);
        assert_eq!(Spool::contents(&file[..100]), None);
    }

    #[test]
    fn a_bug_is_claimed_once_while_the_table_has_room() {
        let words = mapped();
        let spool = Spool::new(&words).unwrap();
        let colliding = || (0..SHOWN_SLOTS as u64).map(|index| 7 + index * SHOWN_SLOTS as u64);
        assert!(colliding().all(|bug| spool.claim(bug)));
        assert!(!colliding().any(|bug| spool.claim(bug)));
        assert!(spool.claim(8) && spool.claim(8));
    }
}
