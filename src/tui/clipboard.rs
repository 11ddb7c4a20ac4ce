//! Sends text to the clipboard by every route that may reach it. None of them reports whether it did.

use super::terminal;
use base64::Engine;
use std::env;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// GNU screen drops a longer piece.
const SCREEN_PIECE_BYTES: usize = 76;
/// Long enough that quitting straight after a copy loses nothing, and short enough to outlast a helper that hangs.
const HELPER_PATIENCE: Duration = Duration::from_millis(300);

/// What stands between the program and the terminal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Multiplexer {
    /// There is none, or it is a tmux whose own program can be asked.
    Transparent,
    Screen,
    /// Only `TERM` tells of it, as after ssh or sudo.
    DistantTmux,
    /// Both call themselves `screen` in `TERM`.
    ScreenOrTmux,
}

impl Multiplexer {
    fn detect() -> Self {
        let term = env::var("TERM").unwrap_or_default();
        match (is_set("STY"), is_set("TMUX")) {
            (true, false) => Self::Screen,
            (false, true) => Self::Transparent,
            // Only GNU screen puts the outer terminal's name after a dot.
            _ if term.starts_with("screen.") => Self::Screen,
            _ if term.starts_with("screen") => Self::ScreenOrTmux,
            (false, false) if term.starts_with("tmux") => Self::DistantTmux,
            _ => Self::Transparent,
        }
    }

    fn wrap(self, sequence: &[u8]) -> Vec<u8> {
        let passed = |piece: &[u8]| [b"\x1bP", piece, b"\x1b\\"].concat();
        let pieces = || sequence.chunks(SCREEN_PIECE_BYTES).flat_map(passed).collect::<Vec<_>>();
        match self {
            Self::Transparent => sequence.into(),
            Self::Screen => pieces(),
            // The first works with `set-clipboard on`, and the second with `allow-passthrough on`.
            Self::DistantTmux => [sequence, &passed(&[b"tmux;\x1b", sequence].concat())].concat(),
            // tmux may take the first piece for the whole, so the whole comes last.
            Self::ScreenOrTmux => [&pieces(), sequence].concat(),
        }
    }
}

/// What sending has done to the frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aftermath {
    Intact,
    /// GNU screen prints the end of a long sequence that is not in pieces.
    MaySpill,
}

fn is_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| !value.is_empty())
}

pub fn send(text: String) -> io::Result<Aftermath> {
    let multiplexer = Multiplexer::detect();
    let osc52 = format!("\x1b]52;c;{}\x07", base64::engine::general_purpose::STANDARD.encode(&text));
    terminal::send(&multiplexer.wrap(osc52.as_bytes()))?;
    run_helpers(text);
    Ok(if multiplexer == Multiplexer::ScreenOrTmux { Aftermath::MaySpill } else { Aftermath::Intact })
}

fn run_helpers(text: String) {
    let is_local = !is_set("SSH_CONNECTION") && !is_set("SSH_TTY");
    // In each route, the first program that succeeds is enough. By default tmux keeps OSC 52 to itself.
    let routes: [(bool, &[&str]); 5] = [
        (is_set("TMUX"), &["tmux load-buffer -w -", "tmux load-buffer -"]),
        (is_local && is_set("WAYLAND_DISPLAY"), &["wl-copy"]),
        (is_local && is_set("DISPLAY"), &["xclip -selection clipboard", "xsel --clipboard --input"]),
        (is_local && cfg!(target_os = "macos"), &["pbcopy"]),
        (is_local && cfg!(windows), &["clip"]),
    ];
    let (done, finished) = mpsc::channel();
    std::thread::spawn(move || {
        for (_, programs) in routes.iter().filter(|(applies, _)| *applies) {
            programs.iter().any(|program| pipe_to(program, &text).unwrap_or(false));
        }
        done.send(())
    });
    let _ = finished.recv_timeout(HELPER_PATIENCE);
}

fn pipe_to(command: &str, text: &str) -> io::Result<bool> {
    let mut words = command.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    #[cfg(unix)]
    super::unix::set_apart(&mut command);
    let mut child = command.args(words).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let written = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(text.as_bytes()));
    Ok(child.wait()?.success() && written.is_ok())
}
