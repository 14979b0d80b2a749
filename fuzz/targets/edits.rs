//! A document edited in any way answers as a fresh one.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The edits come from a hash of the text and copy pieces of it, so that plain MIR files serve as the corpus.
    let hash = text.bytes().fold(0usize, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let mut random = std::iter::successors(Some(hash), |x| Some(x.wrapping_mul(0x2545_f491).wrapping_add(1)));
    let mut below = move |bound: usize| random.next().unwrap_or(0).rotate_right(20) % bound;
    let edits = (0..3).map(|_| {
        let (from, longest) = (text.floor_char_boundary(below(text.len() + 1)), [2, 12, 200][below(3)]);
        let new = &text[from..text.floor_char_boundary(from + below(longest))];
        match below(4) {
            0 => exercise::Step::Setting(below(exercise::SETTINGS.len())),
            _ => exercise::Step::Edit(below(text.len() + 1), below(longest), new),
        }
    });
    exercise::edits(text, edits);
});
