//! Every analysis and request, on any text.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| exercise::analyses(text));
