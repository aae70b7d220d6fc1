//! Aligned text that fits the terminal. Output that goes elsewhere is never cut or wrapped.

use crate::words::{self, ARROW};

const GAP: &str = "  ";

pub struct Page {
    pub text: String,
    width: Option<usize>,
}

fn width_of(text: &str) -> usize {
    text.chars().count()
}

fn terminal_width() -> Option<usize> {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: this request writes one `winsize`.
    let is_terminal = unsafe { libc::ioctl(libc::STDOUT_FILENO, libc::TIOCGWINSZ, &mut size) } == 0;
    is_terminal.then_some(if size.ws_col == 0 { 80 } else { size.ws_col.into() })
}

/// Cuts the middle out, since a site ends with its line number.
fn shorten(text: &str, width: usize) -> String {
    let length = width_of(text);
    if length <= width {
        return text.into();
    }
    let (head, tail) = ((width - 1) / 2, width / 2);
    text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

impl Page {
    pub fn new() -> Page {
        Page { text: String::new(), width: terminal_width() }
    }

    pub fn line(&mut self, line: &str) {
        self.text += &words::printable(line);
        self.text.push('\n');
    }

    /// A line that may be broken before an arrow.
    pub fn path(&mut self, indent: usize, path: &str) {
        let mut line = " ".repeat(indent);
        for (index, step) in path.split(ARROW).enumerate() {
            let needed = width_of(&line) + ARROW.len() + width_of(step);
            if index > 0 && self.width.is_some_and(|width| needed > width) {
                self.line(&std::mem::replace(&mut line, " ".repeat(indent + 1)));
            }
            line += if index > 0 { ARROW } else { "" };
            line += step;
        }
        self.line(&line);
    }

    /// The first `numbers` columns are set to the right, and the others may be shortened.
    pub fn table(
        &mut self,
        indent: usize,
        numbers: usize,
        rows: impl Iterator<Item = Vec<String>>,
    ) {
        const NARROWEST: usize = 12;
        let rows: Vec<Vec<String>> =
            rows.map(|row| row.iter().map(|cell| words::printable(cell)).collect()).collect();
        let widest = |column: usize| rows.iter().map(|row| width_of(&row[column])).max();
        let mut widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(widest).collect();
        let total = indent + widths.iter().map(|width| width + GAP.len()).sum::<usize>();
        for _ in self.width.map_or(total, |width| width + GAP.len())..total {
            match widths.iter_mut().skip(numbers).max() {
                Some(width) if *width > NARROWEST => *width -= 1,
                _ => break,
            }
        }
        for row in &rows {
            let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                let cell = shorten(cell, width);
                let padding = " ".repeat(width - width_of(&cell));
                if column < numbers { padding + &cell } else { cell + &padding }
            });
            let line = " ".repeat(indent) + &Vec::from_iter(cells).join(GAP);
            self.line(line.trim_end());
        }
    }

    pub fn note_the_rest(&mut self, indent: usize, total: usize, shown: usize) {
        if total > shown {
            let rest = words::number((total - shown) as u64);
            self.line(&format!("{:indent$}... and {rest} more (--limit all shows them)", ""));
        }
    }
}

pub fn headings(headings: &[&str]) -> std::iter::Once<Vec<String>> {
    std::iter::once(headings.iter().map(|&heading| heading.into()).collect())
}
