//! What `mir-lsp analyze` prints for a dump: each function's cost, pass by pass.

pub(super) fn render(_source: &super::input::Source) -> String {
    String::new()
}
