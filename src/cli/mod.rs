//! The command line.

mod builtin;
mod decode;
mod diff;
mod disassembly;
mod encode;
mod encode_sass;
mod eval;
mod explain;
mod json;
mod layout;
mod occupancy;
mod output;
mod packed;
mod pieces;
mod reference;
mod regions;
mod sass_regions;
mod setup;
mod view;

use crate::amd::{Options, Wave};
use crate::checks::PortCheck;
use crate::db::{Kind, Matrix, Scope};
use crate::page::Context;
use crate::program::{Choice, ChunkError, ReadError};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use output::Output;
pub use output::with_progress;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use strum::VariantArray;

const EXAMPLES: &str = "\
Examples:
  isa-tui                                  browse every instruction set
  isa-tui -a mi300x mfma f16               browse one GPU, with a query
  isa-tui show v_add_f32 -a gfx1100        print a page
  isa-tui decode d7074001 00020081         machine code to text, on every target
  isa-tui encode -a gfx942 's_waitcnt lgkmcnt(0)'
  isa-tui explain 's_waitcnt 0xc07f'       anything pasted, piece by piece
  isa-tui eval v_med3_f32 nan 1 2          run an instruction on your own values
  isa-tui decode -a gfx1100 --as status 0x12c41
  isa-tui encode -a gfx942 --as 'v#' stride=16 num_records=1024
  isa-tui diff gfx942 gfx1201              what changes between two GPUs
  isa-tui show v_mfma_f32_16x16x16_f16 -a mi300x --layout A
  isa-tui explain 'LOP3.LUT R5, R4, R5, R6, 0xe8, !PT'
  isa-tui occupancy -a mi300x --registers 168 --lds 40K --threads 256
  isa-tui view kernel.s                    read a listing, with the reference beside it
  isa-tui view --check gfx1201 kernel.s    what must change for another GPU
  isa-tui view --check kernel.s            missing waits and hazards";

const EXIT_STATUS: &str = "\
0 for an answer; 1 for not found, a failed check, or code that does not decode, encode or run;
2 for a wrong call or an unreadable file.";

const FURTHER: &str = "F1 in the browser lists the keys and the kinds of query; so does `isa-tui man | man -l -`.";

/// A terminal browser for GPU instruction sets: AMD GCN, CDNA and RDNA, NVIDIA SASS and PTX
#[derive(Parser)]
#[command(version, after_help = format!("{EXAMPLES}\n\nExit status:\n{EXIT_STATUS}\n\n{FURTHER}"))]
pub struct Arguments {
    /// Opens the browser with this query; without a terminal, prints its matches
    pub query: Vec<String>,
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A target (gfx1100, sm_90a), generation (rdna3, hopper), family (cdna, sass, ptx) or product (mi300x)
    #[arg(short, long, global = true)]
    pub arch: Option<Choice>,
    /// The wave size of AMD's syntax [default: the target's]
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(["32", "64"]).map(|size| if size == "32" { Wave::W32 } else { Wave::W64 }))]
    pub wave: Option<Wave>,
    /// Whether 16-bit operands name half a register, as in v0.l [default: the target's]
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(["on", "off"]).map(|value| value == "on"))]
    pub true16: Option<bool>,
    /// Prints one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Lists matches, the best first
    Search {
        /// Words of a name or of what it does, a GPU, and filters such as format:vop3 or reads:m0
        #[arg(required = true)]
        query: Vec<String>,
        /// At most this many
        #[arg(short = 'n', long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Prints the page of a name, an alias or a GPU
    Show {
        /// An instruction, a format, a register, a modifier, a layout, a directive, a term or a GPU
        name: String,
        /// Prints which lane and register hold each element of this matrix
        #[arg(long, ignore_case = true, value_parser = matrix_parser())]
        layout: Option<Matrix>,
    },
    /// Lists every instruction, or every page of another kind
    List {
        /// The kind of page
        #[arg(long, default_value = "instruction", ignore_case = true, value_parser = kind_parser())]
        kind: Kind,
        /// Prints whole pages
        #[arg(long)]
        full: bool,
    },
    /// Lists the targets, with their generations and products
    Targets,
    /// Works out how many waves of a kernel a GPU holds, what limits them, and what would gain one
    Occupancy(occupancy::OccupancyArguments),
    /// Turns AMD or SASS machine code into text
    Decode {
        /// Words, bytes or a line of a listing; without any, standard input is read
        #[arg(conflicts_with = "file", allow_negative_numbers = true)]
        hex: Vec<String>,
        /// Raw binary, text, a code object, a cubin, or a program or library with GPU code; - is standard input
        #[arg(short, long)]
        file: Option<PathBuf>,
        /// Decodes every line alone, and gives exactly one result for it
        #[arg(long)]
        each_line: bool,
        /// Says after each AMD instruction what its operands and modifiers mean
        #[arg(long)]
        pieces: bool,
        /// Reads the bits as a register, a descriptor or a number format; `list --kind layout` has the names
        #[arg(long = "as", value_name = "LAYOUT", conflicts_with = "pieces")]
        layout: Option<String>,
    },
    /// Turns AMD assembly into 32-bit words, and SASS into 64-bit values
    Encode {
        /// One instruction each; without any, standard input is read
        #[arg(value_name = "LINE", allow_negative_numbers = true)]
        lines: Vec<String>,
        /// Makes a value of this layout, from FIELD=STORED and FIELD:=MEANT, or from a number or an operand
        #[arg(long = "as", value_name = "LAYOUT")]
        layout: Option<String>,
    },
    /// Explains pasted machine code, assembly, a builtin or a compiler's error, piece by piece
    Explain {
        /// Without any, standard input is read
        text: Vec<String>,
    },
    /// Runs lines of code on your own values, in one wave or warp
    #[command(after_help = eval::HELP)]
    Eval {
        /// Lines of code, or a name and the values of its sources; then any NAME=VALUE
        #[arg(value_name = "LINE|NAME=VALUE", required_unless_present = "each_line")]
        words: Vec<String>,
        /// Reads rows of CODE<TAB>NAME=VALUE..., with \n between lines of code, and gives one result for each
        #[arg(long, conflicts_with = "words")]
        each_line: bool,
    },
    /// Lists what is added, removed, renamed, renumbered or changed in meaning from one target to another
    Diff {
        /// A target, a generation or a product
        #[arg(value_name = "FROM")]
        first: Scope,
        /// Another of the same vendor
        #[arg(value_name = "TO")]
        second: Scope,
    },
    /// Opens a listing, a source file, a dump, a code object, a cubin, or a HIP or CUDA program; without a terminal, prints it with summaries
    View {
        /// - is standard input
        #[arg(required_unless_present = "check")]
        file: Option<PathBuf>,
        /// Prints what is refused or renamed, and each missing wait or hazard, on ARCH or the file's own target
        #[arg(long, value_name = "ARCH")]
        check: Option<Option<OsString>>,
        /// Leaves out the hazards that one trusted source has and another finds needless
        #[arg(long, requires = "check")]
        skip_disputed: bool,
    },
    /// Serves an editor on standard input and output, as a language server; -a is for files that state no target
    Lsp {
        /// Leaves out the hazards that one trusted source has and another finds needless
        #[arg(long)]
        skip_disputed: bool,
        /// Some editors add it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Prints the path of the settings file, and its defaults
    Config,
    /// Prints a shell's completions
    Completions {
        /// The shell that is to read them
        shell: clap_complete::Shell,
    },
    /// Prints the manual page
    Man,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::VARIANTS.iter().map(<&str>::from))
        .try_map(|kind| kind.to_lowercase().parse::<Kind>())
}

fn matrix_parser() -> impl TypedValueParser<Value = Matrix> {
    PossibleValuesParser::new(Matrix::VARIANTS.iter().map(<&str>::from)).try_map(|name| name.to_uppercase().parse())
}

/// Why a command gave no answer, or only part of one.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    NoAnswer(String),
    #[error("{0}")]
    WrongCall(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Failure {
    /// Names the file that it is about.
    fn about(self, path: &Path) -> Self {
        match self {
            Self::NoAnswer(message) => Self::NoAnswer(format!("{}: {message}", path.display())),
            Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => error.into(),
            failure => Self::WrongCall(format!("{}: {failure}", path.display())),
        }
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        match &error {
            ReadError::Container(cause) if cause.is_no_such_target() => Self::NoAnswer(error.to_string()),
            ReadError::Container(_) | ReadError::Io(_) | ReadError::Chunk(ChunkError::Io(_)) => {
                Self::WrongCall(error.to_string())
            }
            ReadError::TooLarge | ReadError::TooLong | ReadError::Raw => Self::WrongCall(error.to_string()),
            _ => Self::NoAnswer(error.to_string()),
        }
    }
}

type Outcome = Result<(), Failure>;

impl Arguments {
    /// Ends the program on a wrong call, whose complaint may quote any text.
    pub fn read() -> Self {
        Self::try_parse_from(eval::with_negatives_kept(std::env::args_os())).unwrap_or_else(|error| {
            if !error.use_stderr() {
                error.exit();
            }
            output::remark(error.to_string().trim_start_matches("error: ").trim_end());
            std::process::exit(2)
        })
    }

    pub fn choice(&self) -> Choice {
        Choice { options: Options { wave: self.wave, true16: self.true16 }, ..self.arch.clone().unwrap_or_default() }
    }

    pub fn context(&self) -> Context {
        let Choice { scope, options, .. } = self.choice();
        Context { scope, options }
    }

    /// Runs the command, or prints the query's matches if there is none.
    pub fn run(self) -> ExitCode {
        let (context, choice) = (self.context(), self.choice());
        let mut output = Output::new(self.json);
        let out = &mut output;
        let outcome = match self.command {
            Some(Command::Decode { .. } | Command::Encode { .. } | Command::Explain { .. } | Command::Eval { .. })
                if choice.targets().is_empty() =>
            {
                Err(Failure::WrongCall(format!("{} has only wave64", context.scope)))
            }
            None => reference::search(&self.query.join(" "), None, context, out),
            Some(_) if !self.query.is_empty() => {
                Err(Failure::WrongCall("a query and a command cannot be given together".into()))
            }
            Some(Command::Search { query, limit }) => reference::search(&query.join(" "), limit, context, out),
            Some(Command::Show { name, layout: Some(matrix) }) => layout::run(&name, matrix, context, out),
            Some(Command::Show { name, layout: None }) => reference::show(&name, context, out),
            Some(Command::List { kind, full }) => reference::list(kind, full, context, out),
            Some(Command::Diff { first, second }) => diff::run(first, second, out),
            Some(Command::View { file, check, skip_disputed }) => view(file, check, skip_disputed, &choice, out),
            Some(Command::Lsp { .. }) => Err(Failure::WrongCall("the language server is no command line".into())),
            Some(Command::Config) => setup::config(out),
            Some(Command::Completions { shell }) => setup::completions(shell, out),
            Some(Command::Man) => setup::man(out),
            Some(Command::Occupancy(arguments)) => occupancy::run(&arguments, context, out),
            Some(Command::Targets) => reference::targets(context, out),
            Some(Command::Decode { hex, file, each_line, layout: Some(layout), .. }) => {
                let decode = if each_line { packed::decode_each } else { packed::decode };
                decode(&layout, &hex, file.as_deref(), context, out)
            }
            Some(Command::Encode { lines, layout: Some(layout) }) => packed::encode(&layout, &lines, context, out),
            Some(Command::Decode { hex, file, each_line, pieces, .. }) => {
                out.has_pieces = pieces;
                let decode = if each_line { decode::each_line } else { decode::run };
                decode(&hex, file.as_deref(), &choice, out)
            }
            Some(Command::Encode { lines, .. }) => encode::run(&lines, &choice, out),
            Some(Command::Eval { each_line: true, .. }) => eval::each_line(&choice, out),
            Some(Command::Eval { words, .. }) => eval::run(&words, &choice, out),
            Some(Command::Explain { text }) => explain::run(&text, &choice, out),
        };
        let flushed = output.flush().map_err(Failure::from);
        let status = match outcome.and(flushed) {
            Ok(()) => output.is_negative.into(),
            // The reader, such as `head`, has seen enough.
            Err(Failure::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => output.is_negative.into(),
            Err(failure) => {
                output::remark(&failure.to_string());
                if matches!(failure, Failure::NoAnswer(_)) { 1 } else { 2 }
            }
        };
        ExitCode::from(status)
    }
}

/// `--check` takes the word after it, which is the file if no other is given.
fn view(
    file: Option<PathBuf>,
    check: Option<Option<OsString>>,
    skips_disputed: bool,
    choice: &Choice,
    out: &mut Output,
) -> Outcome {
    let (path, to) = match (file, check.clone().flatten()) {
        (Some(path), Some(name)) => {
            let name = name.to_string_lossy();
            let scope: Scope = name.parse().map_err(|error| Failure::WrongCall(format!("--check {name}: {error}")))?;
            (path, Some(Choice { scope, ..choice.clone() }))
        }
        (file, word) => {
            (file.or(word.map(PathBuf::from)).ok_or_else(|| Failure::WrongCall("give a file to check".into()))?, None)
        }
    };
    if let Some(to) = to.as_ref().filter(|to| to.targets().is_empty()) {
        return Err(Failure::WrongCall(format!("{} has only wave64", to.scope)));
    }
    let check = check.map(|_| PortCheck { to: to.map(|to| to.targets()), options: choice.options, skips_disputed });
    view::run(&path, check, choice, out)
}

/// The arguments as a text, unless they leave that to standard input. A comment of SASS shows that each is a line.
fn joined(arguments: &[String]) -> Option<String> {
    let separator = if arguments.iter().any(|line| line.contains("/*")) { "\n" } else { " " };
    (!arguments.is_empty() && arguments != ["-"]).then(|| arguments.join(separator))
}

/// Reports an error that ends the program as a wrong call does.
pub fn fail(error: &dyn std::error::Error) -> ExitCode {
    output::remark(&error.to_string());
    ExitCode::from(2)
}
