//! What users saved with a released version still works.

mod common;

use isa_tui::db::Scope;
use isa_tui::settings::{Bookmark, Memory};
use serde_json::json;

#[test]
fn every_bookmark_of_the_first_release_leads_to_its_page() {
    let rows: Vec<[&str; 3]> = common::rows(include_str!("cases/released-names.tsv"));
    let bookmarks: Vec<_> =
        rows.iter().map(|[isa, kind, name]| json!({"isa": isa, "kind": kind, "name": name})).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("memory.json");
    std::fs::write(&path, json!({"version": 1, "tab": null, "queries": [], "bookmarks": bookmarks}).to_string())
        .unwrap();

    let memory = Memory::at(Some(path));
    assert_eq!(memory.bookmarks().len(), rows.len());
    let mut of_another_kind = Vec::new();
    for (bookmark, [isa, kind, name]) in memory.bookmarks().iter().zip(rows) {
        let id = bookmark.entry(Scope::default()).unwrap_or_else(|| panic!("{isa} {kind} {name} leads nowhere"));
        assert_eq!((id.get().isa.into(), id.get().name.as_str()), (isa, name));
        assert!(Bookmark::from(id) == *bookmark, "the page of {name} does not show its bookmark");
        of_another_kind.extend((<&str>::from(id.get().kind) != kind).then_some(name));
    }
    assert_eq!(of_another_kind, ["v_cvt_scalef32_pk32_bf6_f32", "v_cvt_scalef32_pk32_fp6_f32"]);
}
