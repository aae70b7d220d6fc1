//! Whether code was compiled with ARC, which nothing records. It chooses only the words of advice.

use super::methods::Methods;
use super::selector_sent;
use crate::check::record::stack::Stack;
use crate::sys::image;

/// Only ARC makes these calls. Code without it may call `objc_retain` and `objc_release`.
const CALLS: [&str; 5] = [
    "objc_storeStrong",
    "objc_retainAutoreleasedReturnValue",
    "objc_autoreleaseReturnValue",
    "objc_retainAutorelease",
    "objc_retainBlock",
];

/// None of the calls shows a sign of manual counting, and the last one's file shows signs of ARC.
pub fn is_arc(calls: &[Stack]) -> bool {
    let methods = Methods::current();
    let is_manual = |&call: &Stack| {
        let sent = selector_sent(call).and_then(|selector| methods.spelling(selector));
        matches!(sent, Some("retain" | "release" | "autorelease"))
            || methods.at(call).is_some_and(|method| methods.has_manual_ivars(method))
    };
    let is_in_file_with_arc = |call: &Stack| {
        let has_arc = |image: &image::Image| Some(CALLS.iter().any(|name| image.mentions(name)));
        image::with_containing(call.return_address(), has_arc) == Some(true)
    };
    !calls.iter().any(is_manual) && calls.last().is_some_and(is_in_file_with_arc)
}
