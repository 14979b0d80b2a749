//! The index of the IR module.

use mir_syntax::module::{Locals, Module, quote, unquote};

pub(super) const MODULE: &str = r#"--- |
  target triple = "x86_64--" ; @commented = global i8 0
  @"a b" = constant [1 x i8] c"}"
  declare void @g()
  define { i32 } @f(ptr %p, i32, i64 %n) #0 {
    %sum = add i32 %0, 1 ; }
    br label %"the end"
  "the end":
    %q = load ptr, ptr %p
    ret { i32 } undef
  }
  attributes #0 = { optnone "target-cpu"="skylake" }
  !0 = distinct !DILocation(line: 1)
  !1 = !{!0}
"#;

#[test]
fn globals_attributes_and_metadata_are_indexed() {
    let module = Module::parse(MODULE);
    assert_eq!(module.triple.as_deref(), Some("x86_64--"));
    let globals: Vec<_> = module.globals.iter().map(|g| (&*g.name, g.is_function, g.definition.is_some())).collect();
    assert_eq!(globals, [("a b", false, false), ("g", true, false), ("f", true, true)]);
    let attributes = module.attributes(module.global("f").expect("a function"));
    assert_eq!((attributes.get("target-cpu"), attributes.has("optnone")), (Some("skylake"), true));
    let kinds = [0, 1, 2].map(|number| module.metadata(number).map(|node| node.kind.map(|kind| &MODULE[kind])));
    assert_eq!(kinds, [Some(Some("DILocation")), Some(None), None]);
}

#[test]
fn unnamed_parameters_and_the_entry_block_have_numbers() {
    let definition = Module::parse(MODULE).global("f").and_then(|f| f.definition).expect("a definition");
    let locals = Locals::parse(MODULE, definition);
    assert_eq!((locals.names(false), locals.names(true)), (vec!["0", "n", "p", "q", "sum"], vec!["1", "the end"]));
    assert_eq!((locals.has_hidden_numbers, locals.number_limit), (false, 2));
    let is_number = ["p", "n", "sum", "q"].map(|name| locals.get(name).is_some_and(|local| local.is_number(MODULE)));
    assert_eq!(is_number, [false, true, true, false]);
}

#[test]
fn quoting_is_undone_by_unquoting() {
    for (name, written) in [("a.b", "a.b"), ("a b", "\"a b\""), ("é\"", r#""\C3\A9\22""#)] {
        assert_eq!((&*quote(name), &*unquote(written)), (written, name));
    }
}
