//! `config`, `completions` and `man`.

use super::output::Output;
use super::{Arguments, Failure, Outcome};
use crate::db::{EntryId, Family, TargetId, db};
use crate::search::QUERY_FORMS;
use crate::settings::{BINDINGS, KEY_HEADINGS, Settings};
use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use strum::VariantArray;

const FILES: [(&str, &str); 2] = [
    ("~/.config/isa-tui/config.toml", "The settings; `isa-tui config` prints this system's path and the defaults"),
    ("~/.local/state/isa-tui/memory.json", "The last tab, recent queries and bookmarks"),
];

const ENVIRONMENT: [(&str, &str); 4] = [
    ("NO_COLOR", "Turns colour off"),
    ("LC_ALL, LC_CTYPE, LANG", "A locale that is not UTF-8 gets ASCII"),
    ("TERM", "dumb gets plain text in place of the browser"),
    ("XDG_CONFIG_HOME, XDG_STATE_HOME", "On Linux, take the place of ~/.config and ~/.local/state"),
];

/// What it prints is itself a valid settings file. A mistake in the present one is reported too.
pub fn config(out: &mut Output) -> Outcome {
    let path = Settings::path().map_or("there is no home folder to hold it".into(), |path| path.display().to_string());
    out.line(&format!("## The settings file: {path}\n\n{}", Settings::template().trim_end()))?;
    Settings::load().map(drop).map_err(|mistake| Failure::WrongCall(mistake.to_string()))
}

pub fn completions(shell: Shell, out: &mut Output) -> Outcome {
    let families = Family::VARIANTS.iter().map(|&family| <&str>::from(family).to_lowercase());
    let generations = db().generations.iter().map(|generation| generation.id.to_string());
    let architectures = families.chain(generations).chain(TargetId::all().map(|target| target.name().into()));
    let architectures = PossibleValuesParser::new(architectures);
    let layouts = EntryId::all().filter(|entry| !entry.packings().is_empty());
    let layouts = PossibleValuesParser::new(layouts.map(|entry| entry.get().name.as_str()));
    // With a hyphen in the program's name, clap's script for bash completes nothing after a command.
    let program = if shell == Shell::Bash { "isa_tui" } else { "isa-tui" };
    let mut command =
        Arguments::command().name(program).mut_arg("arch", |arch| arch.value_parser(architectures.clone()));
    // The commands have no arguments before this.
    command.build();
    // All of a command's arguments are visited, because changing one alone would move it to the end.
    for (name, takers, values) in [
        ("diff", &["first", "second"][..], &architectures),
        ("decode", &["layout"], &layouts),
        ("encode", &["layout"], &layouts),
    ] {
        let offer = |argument: clap::Arg| match takers.contains(&argument.get_id().as_str()) {
            true => argument.value_parser(values.clone()),
            false => argument,
        };
        command = command.mut_subcommand(name, |subcommand| subcommand.mut_args(offer));
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, program, &mut script);
    Ok(out.line(String::from_utf8_lossy(&script).replace(" isa_tui\n", " isa-tui\n").trim_end())?)
}

/// One page, with each command's own options in a section of their own.
pub fn man(out: &mut Output) -> Outcome {
    let command = Arguments::command();
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(&mut out.buffer)?;
    page.render_name_section(&mut out.buffer)?;
    page.render_synopsis_section(&mut out.buffer)?;
    page.render_options_section(&mut out.buffer)?;
    out.line(".SH COMMANDS")?;
    for subcommand in command.get_subcommands() {
        let name = format!("isa-tui {}", subcommand.get_name());
        let help = subcommand.clone().bin_name(&name).disable_help_flag(true).render_help();
        out.line(&format!(".SS {name}\n{}", verbatim(&help.to_string())))?;
    }
    out.line(&format!(".SH QUERIES\n{}", items(QUERY_FORMS)))?;
    out.line(".SH KEYS\nThese are the defaults, under the names that the settings use.")?;
    for (place, heading) in KEY_HEADINGS {
        let own = BINDINGS.iter().filter(|binding| binding.place == place);
        out.line(&format!(".SS {heading}\n{}", items(own.map(|binding| (binding.keys, binding.description)))))?;
    }
    out.line(&format!(".SH EXIT STATUS\n{}", super::EXIT_STATUS))?;
    out.line(&format!(".SH ENVIRONMENT\n{}\n.SH FILES\n{}", items(ENVIRONMENT), items(FILES)))?;
    Ok(out.line(&format!(".SH EXAMPLES\n{}", verbatim(super::EXAMPLES.trim_start_matches("Examples:\n"))))?)
}

/// Text that roff takes as it is. A line could else be a request, and a quote or a hyphen could not be pasted.
fn escaped(text: &str) -> String {
    let plain = text.trim_end().replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
    format!("\\&{}", plain.replace("\n.", "\n\\&."))
}

fn verbatim(text: &str) -> String {
    format!(".nf\n{}\n.fi", escaped(text))
}

fn items<'a>(rows: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let item = |(term, meaning)| format!(".TP 24\n\\fB{}\\fR\n{}", escaped(term), escaped(meaning));
    rows.into_iter().map(item).collect::<Vec<_>>().join("\n")
}
