//! Who is at the other end of the socket. Both ends ask that.

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

pub fn peer_user(stream: &UnixStream) -> Option<u32> {
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let (socket, mut length) = (stream.as_raw_fd(), size_of_val(&peer) as libc::socklen_t);
    // SAFETY: `peer` has room for `length` bytes.
    let result = unsafe {
        libc::getsockopt(
            socket,
            libc::SOL_SOCKET,
            libc::SO_PEERCRED,
            (&raw mut peer).cast(),
            &mut length,
        )
    };
    (result == 0).then_some(peer.uid)
}
