//! The settings file, and what is remembered between runs.

use isa_tui::db::{EntryId, Scope};
use isa_tui::page::{CopyFormat, Theme};
use isa_tui::settings::{Action, BINDINGS, Bookmark, KeyPlace, Memory, Settings};
use std::fs;
use tempfile::TempDir;

fn bookmark(name: &str) -> Bookmark {
    EntryId::named(name).next().unwrap().into()
}

#[test]
fn the_template_holds_the_defaults() {
    let template = Settings::template();
    let uncommented: String =
        template.lines().map(|line| format!("{}\n", line.strip_prefix("# ").unwrap_or(line))).collect();
    let (parsed, defaults) = (Settings::parse(&uncommented).unwrap(), Settings::default());
    assert_eq!(
        (parsed.theme, parsed.copy_format, parsed.mouse),
        (defaults.theme, defaults.copy_format, defaults.mouse)
    );
    for binding in BINDINGS {
        let keys = binding.keys.split(' ').map(|key| key.parse().unwrap());
        assert!(
            keys.into_iter().all(|key| parsed.keymap.action(binding.place, key) == Some(binding.action)),
            "{}",
            binding.description
        );
    }
}

#[test]
fn each_setting_takes_effect() {
    let text = "architecture = 'mi300x'\ncopy_format = 'bytes'\nmouse = false\n[keys.page]\ncopy = ['j']\n";
    let settings = Settings::parse(text).unwrap();
    assert_eq!(
        (settings.architecture, settings.copy_format, settings.mouse),
        ("gfx942".parse().ok(), CopyFormat::Bytes, false)
    );
    let action = |key: &str| settings.keymap.action(KeyPlace::Page, key.parse().unwrap());
    assert_eq!([action("j"), action("y"), action("k")], [Some(Action::Copy), None, Some(Action::Up)]);
    for name in ["dark", "light", "colour_blind"] {
        assert_ne!(Settings::parse(&format!("theme = '{name}'")).unwrap().theme, Theme::terminal());
    }
}

#[test]
fn a_mistake_comes_with_its_line_and_the_choices() {
    let cases = [
        ("\ntheme = 'solar'", 2, "colour_blind"),
        ("mouse = true\n\nmoose = true", 3, "copy_format"),
        ("architecture = 'rnda3'", 1, "rdna3"),
        ("[keys.page]\ncopi = ['y']", 2, "copy_menu"),
        ("[keys.page]\ncopy = [\n'y',\n'ctrl-why']", 4, "pagedown"),
    ];
    for (text, line, choice) in cases {
        let (found, message) = Settings::parse(text).err().unwrap();
        assert!(found == line && message.contains(choice), "{text}: {found}: {message}");
    }
}

#[test]
fn two_running_copies_lose_no_bookmark() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("state/memory.json");
    let bookmarks: Vec<Bookmark> = EntryId::all().take(40).map(Bookmark::from).collect();
    std::thread::scope(|threads| {
        for share in bookmarks.chunks(20) {
            let mut memory = Memory::at(Some(path.clone()));
            threads.spawn(move || {
                // On a busy disk one copy can tire of waiting for the other.
                share.iter().for_each(|bookmark| _ = memory.set_bookmark(bookmark, true));
                assert!((0..100).any(|_| memory.flush().is_ok()));
            });
        }
    });
    let memory = Memory::at(Some(path));
    assert!(bookmarks.iter().all(|bookmark| memory.bookmarks().contains(bookmark)));
}

#[test]
fn a_damaged_or_newer_file_is_never_overwritten() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("memory.json");
    for text in ["{\"version\": 1, \"bookm", r#"{"version": 2, "tab": null, "queries": [], "bookmarks": []}"#] {
        fs::write(&path, text).unwrap();
        let mut memory = Memory::at(Some(path.clone()));
        assert!(memory.set_bookmark(&bookmark("s_nop"), true).is_err());
        assert_eq!((memory.bookmarks().len(), fs::read_to_string(&path).unwrap().as_str()), (1, text));
    }
}

/// Version 1 of the file, which every later version must open whole.
#[test]
fn version_1_opens_and_keeps_names_that_the_data_lacks() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("memory.json");
    let text = r#"{"version": 1, "tab": {"family": "RDNA", "within": "gfx1030"}, "queries": ["add f32"], "bookmarks": [
        {"isa": "sass", "kind": "instruction", "name": "FFMA"}, {"isa": "amdgpu", "kind": "instruction", "name": "v_of_the_future"}]}"#;
    fs::write(&path, text).unwrap();
    Memory::at(Some(path.clone())).set_bookmark(&bookmark("s_nop"), true).unwrap();
    let memory = Memory::at(Some(path));
    let names: Vec<_> = memory
        .bookmarks()
        .iter()
        .map(|bookmark| bookmark.entry(Scope::default()).map(|entry| entry.get().name.as_str()))
        .collect();
    assert_eq!(names, [Some("FFMA"), None, Some("s_nop")]);
    assert_eq!((memory.tab(), memory.queries()), ("gfx1030".parse().ok(), &["add f32".to_owned()][..]));
}

#[test]
fn every_kind_of_tab_is_remembered() {
    let mut memory = Memory::default();
    let sass_on_hopper = Scope { targets: "hopper".parse::<Scope>().unwrap().targets, .."sass".parse().unwrap() };
    for scope in ["all", "cdna", "rdna3.5", "gfx906", "ptx", "b200"]
        .map(|name| name.parse().unwrap())
        .into_iter()
        .chain([sass_on_hopper])
    {
        assert!(memory.set_tab(scope).is_err(), "there is no file to keep it in");
        assert_eq!(memory.tab(), Some(scope));
    }
}

/// Each case is a settings file, a place, a key, and what that key does there.
#[test]
fn the_inner_places_follow_the_settings_of_the_outer_ones() {
    use {Action::*, KeyPlace::*};
    let cases = [
        ("", Link, "left", Some(PreviousLink)),
        ("", Link, "h", Some(PreviousEncoding)),
        ("[keys.page]\nback = ['left']", Link, "left", Some(Back)),
        ("[keys.page]\nnext_encoding = ['right', 'x']", Link, "right", Some(NextLink)),
        ("", Overlay, "q", Some(Cancel)),
        ("", Overlay, "ctrl-c", Some(Quit)),
        ("[keys.page]\nquit = ['Q']", Overlay, "Q", Some(Cancel)),
        ("[keys.page]\nquit = ['Q']", Overlay, "q", None),
        ("", EmptyQuery, "?", Some(Help)),
        ("", List, "?", None),
        ("[keys.list]\nrecall = ['?']", EmptyQuery, "?", Some(Recall)),
        ("[keys.empty_query]\nhelp = []", EmptyQuery, "?", None),
        ("", List, "ctrl-d", Some(Diff)),
        ("[keys.list]\ndiff = ['f3']", List, "ctrl-d", Some(DeleteNext)),
        ("[keys.everywhere]\npage_up = ['ctrl-u']", List, "ctrl-u", Some(PageUp)),
        ("[keys.everywhere]\nconfirm = ['f4']", Prompt, "enter", None),
        ("[keys.prompt]\ndelete_word = ['ctrl-b']", List, "ctrl-b", Some(DeleteWord)),
        ("", List, "shift-home", Some(LineStart)),
    ];
    for (text, place, key, action) in cases {
        assert_eq!(Settings::parse(text).unwrap().keymap.action(place, key.parse().unwrap()), action, "{text}: {key}");
    }
}

#[test]
fn a_change_that_meets_the_lock_is_stored_later() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("memory.json");
    let (mut first, mut second) = (Memory::at(Some(path.clone())), Memory::at(Some(path.clone())));
    let lock = fs::File::create(path.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(first.set_bookmark(&bookmark("s_nop"), true).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    drop(lock);
    second.set_bookmark(&bookmark("s_endpgm"), true).unwrap();
    first.flush().unwrap();
    assert!(Memory::at(Some(path)).bookmarks() == [bookmark("s_endpgm"), bookmark("s_nop")]);
}
