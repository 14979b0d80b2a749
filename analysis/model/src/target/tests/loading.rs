//! A user's description: sound, damaged, or from another version.

use std::io::{Read, Write};

use crate::arch::AssemblyPrinter;
use crate::ids::ids;
use crate::ir::{Function, Origin};
use crate::target::registry::{EMBEDDED, GENERIC};
use crate::target::{DescriptionError, Subtarget, Target, Targets};

const LANAI: &[u8] = include_bytes!("../../../targets/lanai.mirtarget");

type Sections = Vec<(String, Vec<u8>)>;

fn unpack(file: &[u8]) -> Sections {
    let mut rest = &file[16..];
    let blob = |rest: &mut &[u8]| {
        let len = u32::from_le_bytes(rest.split_off(..4).unwrap().try_into().unwrap());
        rest.split_off(..len as usize).unwrap().to_vec()
    };
    let mut sections = Vec::new();
    while !rest.is_empty() {
        let name = String::from_utf8(blob(&mut rest)).unwrap();
        rest = &rest[4..];
        let mut content = Vec::new();
        flate2::read::ZlibDecoder::new(&blob(&mut rest)[..]).read_to_end(&mut content).unwrap();
        sections.push((name, content));
    }
    sections
}

fn pack(sections: &Sections) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let mut file = [&LANAI[..12], &word(sections.len())].concat();
    for (name, content) in sections {
        let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
        zlib.write_all(content).unwrap();
        let data = zlib.finish().unwrap();
        file.extend([&word(name.len()), name.as_bytes(), &word(content.len()), &word(data.len()), &data].concat());
    }
    file
}

/// Lanai's description with one section replaced, added or, given `None`, removed.
fn with_section(name: &str, content: Option<&[u8]>) -> Vec<u8> {
    let mut sections = unpack(LANAI);
    sections.retain(|(other, _)| other != name);
    sections.extend(content.map(|content| (name.to_owned(), content.to_vec())));
    pack(&sections)
}

fn damaged_section(file: Vec<u8>) -> &'static str {
    match Target::load(file) {
        Err(DescriptionError::Corrupt { section, .. }) => section,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_embedded_descriptions_are_valid() {
    for bytes in EMBEDDED {
        assert_eq!(Target::load(bytes.to_vec()).unwrap().llvm_version(), Target::unknown().llvm_version());
    }
    let generic = crate::target::container::Container::open(GENERIC.into()).unwrap();
    assert_eq!(crate::target::schema::validate(&generic), Ok(()));
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/targets")).unwrap();
    assert_eq!(files.count(), EMBEDDED.len() + 1, "a description is not embedded");
}

#[test]
fn a_users_description_wins_and_is_kept_once() {
    let fork = with_section("meta", Some(b"arch=lanai\nllvm-version=23.0.0git\n"));
    let mut targets = Targets::default();
    assert_ne!(targets.subtarget("lanai", None, None, "").target().llvm_version(), "23.0.0git");
    let added = targets.add(fork.clone()).unwrap();
    assert_eq!(targets.subtarget("lanai", None, None, "").target().llvm_version(), "23.0.0git");
    assert_eq!(Targets::default().add(fork), Ok(added));
}

#[test]
fn a_private_architecture_is_found_by_its_triple() {
    let mut targets = Targets::default();
    let added = targets.add(with_section("triple.names", Some(b"toy--\n"))).unwrap();
    assert_eq!(targets.for_triple("toy-unknown-elf"), Some(added));
}

#[test]
fn sections_may_be_unknown_or_missing() {
    assert!(Target::load(with_section("from.the.future", Some(b"?"))).is_ok());
    assert_eq!(Target::load(with_section("mask.names", None)).unwrap().mask_names().count(), 0);
    assert_eq!(damaged_section(with_section("opcode.desc", None)), "opcode.desc");
    assert_eq!(damaged_section(with_section("meta", None)), "meta");
}

#[test]
fn a_model_need_not_say_whether_it_runs_in_order() {
    let is_in_order = |words: &[u32]| {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let target = Box::leak(Box::new(Target::load(with_section("model.desc", Some(&bytes))).unwrap()));
        Subtarget::new(target, "lanai", "v11", "", "").is_in_order()
    };
    assert!(is_in_order(&[1, 0, 2, 1, 1]));
    assert!(!is_in_order(&[1, 0, 1, 1]));
}

#[test]
fn other_files_and_versions_are_refused() {
    assert_eq!(Target::load(b"--- |\n".to_vec()), Err(DescriptionError::NotADescription));
    let mut newer = LANAI.to_vec();
    newer[8] = 2;
    let error = Target::load(newer).unwrap_err();
    assert_eq!(error, DescriptionError::Version(2));
    assert!(error.to_string().contains("format version 2, but this mir-lsp reads version 1"));
}

#[test]
fn every_truncation_is_refused() {
    for len in 8..LANAI.len() {
        assert_eq!(Target::load(LANAI[..len].to_vec()), Err(DescriptionError::Truncated), "{len}");
    }
}

#[test]
fn a_flipped_bit_outside_the_compressed_data_is_refused() {
    let mut outside = Vec::from_iter(0..16);
    let length_at = |at: usize| u32::from_le_bytes(LANAI[at..at + 4].try_into().unwrap()) as usize;
    let mut start = 16;
    while start < LANAI.len() {
        let data = start + 12 + length_at(start);
        outside.extend(start..data);
        start = data + length_at(data - 4);
    }
    for at in outside {
        let mut flipped = LANAI.to_vec();
        flipped[at] ^= 1 << (at % 8);
        assert!(Target::load(flipped).is_err(), "byte {at}");
    }
}

#[test]
fn damage_is_refused_by_section() {
    let mut flipped = LANAI.to_vec();
    *flipped.last_mut().unwrap() ^= 1;
    assert_eq!(damaged_section(flipped), "unit.weight");
    assert_eq!(damaged_section(with_section("class.names", Some(b"\xff\n"))), "class.names");
    // Too few offsets, a row beyond the pool, and a register that does not exist.
    for words in [&[9u32, 0][..], &[1, 0, 5, 1], &[1, 0, 1, 60_000]] {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        assert_eq!(damaged_section(with_section("opcode.implicit-defs", Some(&bytes))), "opcode.implicit-defs");
    }
}

#[test]
fn whatever_loads_gives_ids_in_range() {
    let sound = unpack(LANAI);
    let mut loaded = 0;
    for section in 0..sound.len() {
        for (from_end, byte) in [(1, 0xff), (4, 0x7f), (8, 0)] {
            let mut sections = sound.clone();
            let content = &mut sections[section].1;
            let position = content.len().saturating_sub(from_end);
            content[position] = byte;
            if let Ok(target) = Target::load(pack(&sections)) {
                ask_everything(Box::leak(Box::new(target)));
                loaded += 1;
            }
        }
    }
    assert!(loaded > 0);
}

fn ask_everything(target: &'static Target) {
    use crate::ids::Id;
    let subtarget = Subtarget::new(target, "lanai", "v11", "generic", "+a,-b");
    for opcode in target.opcode_names().filter_map(|name| target.opcode(name)) {
        assert!(target.desc(opcode).implicit_defs().all(|reg| reg.index() < target.num_registers()));
        assert!(subtarget.operand_class(opcode, 0).is_none_or(|class| class.index() < target.num_classes()));
        assert!(subtarget.cost(opcode).timing().is_none_or(|timing| timing.rthroughput.is_finite()));
    }
    for reg in ids(0..target.num_registers()) {
        assert!(target.units(reg).all(|unit| unit.index() < target.num_units()));
        assert!(target.subregs(reg).all(|(_, sub)| sub.index() < target.num_registers()));
    }
    for class in ids(0..target.num_classes()) {
        assert!(target.class_members(class).all(|reg| reg.index() < target.num_registers()));
        assert!(target.class_pressure_sets(class).all(|set| !target.pressure_set_name(set).is_empty()));
    }
}

#[test]
fn a_description_without_templates_has_no_assembly() {
    let assembly = |file: Vec<u8>| {
        let mut targets = Targets::default();
        targets.add(file).unwrap();
        let text = "name: f\nbody: |\n  bb.0:\n    $r3 = ADD_I_LO $r4, 7\n";
        let function = Function::parse(text.into(), targets.subtarget("lanai", None, None, ""), Origin::default());
        AssemblyPrinter::new(&function, false).print(function.instrs.ids().next().unwrap()).map(|it| it.text)
    };
    let mut sections = unpack(LANAI);
    assert_eq!(assembly(pack(&sections)).unwrap(), "add %r4, 0x7, %r3");
    sections.retain(|(name, _)| {
        !["assembly.", "opcode.templates", "opcode.mnemonics"].iter().any(|it| name.starts_with(it))
    });
    assert_eq!(assembly(pack(&sections)), None);
}
