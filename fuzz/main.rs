//! The fuzzer of the reader that `UNBLEND_PARSER` names. Run it with `./dev fuzz`.
#![no_main]

mod parsers;
mod watching;

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| {
    // Coverage is counted without locks, and one thread also starts each case sooner.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("this is the first pool");
    std::env::var("UNBLEND_PARSER").expect("UNBLEND_PARSER is set")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let ((), largest) = watching::watched(|| parsers::parse(&PARSER, bytes));
    assert!(largest < watching::MOST_BYTES_AT_ONCE, "{largest} bytes at once");
});
