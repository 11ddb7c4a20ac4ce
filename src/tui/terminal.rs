//! Takes the terminal over, and gives it back. Any thread may do either, at any time.

use super::painter::ERASE;
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

/// The alternate screen, no automatic wrapping, and bracketed paste. Where there is no alternate screen, as in GNU
/// screen by default, clearing in this way moves what was there into the scrollback.
const ENTER: &str = "\x1b[?1049h\x1b[2J\x1b[?7l\x1b[?2004h";
/// Clicks and the wheel, without the reports of motion that would flood a slow link.
const MOUSE: &str = "\x1b[?1000h\x1b[?1006h";
const LEAVE: &str = "\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

/// It changes only under the lock of standard output, so that no frame lands on a screen that was given back.
pub static IS_RELEASED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
/// The program is ending, so the terminal must not be taken again.
pub static IS_FINISHED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Whether there is a terminal that can show the browser.
pub fn is_available() -> bool {
    let has_keyboard = io::stdin().is_terminal() || cfg!(windows) || std::fs::File::open("/dev/tty").is_ok();
    io::stdout().is_terminal() && has_keyboard && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Whether the terminal belongs to this job, and not to the shell or to another.
pub fn is_in_foreground() -> bool {
    #[cfg(unix)]
    if let Ok(owner) = rustix::termios::tcgetpgrp(io::stdout()) {
        return owner == rustix::process::getpgrp();
    }
    true
}

pub fn take(mouse: bool) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    // A fatal signal sets the one flag and then reads the other, so one side always sees what the other is doing.
    IS_RELEASED.store(false, Ordering::SeqCst);
    if is_finished() {
        IS_RELEASED.store(true, Ordering::SeqCst);
        return Ok(());
    }
    // crossterm does nothing if it believes raw mode to be on, though a shell may have turned it off.
    disable_raw_mode()?;
    enable_raw_mode()?;
    #[cfg(windows)]
    {
        crossterm::ansi_support::supports_ansi();
        if mouse {
            crossterm::execute!(stdout, crossterm::event::EnableMouseCapture)?;
        }
    }
    // The next frame flushes it.
    write!(stdout, "{ENTER}{}", if mouse { MOUSE } else { "" })
}

/// The terminal may be gone, and then there is nothing to restore.
pub fn release() {
    let mut stdout = io::stdout().lock();
    if IS_RELEASED.load(Ordering::SeqCst) {
        return;
    }
    // Without an alternate screen, the last frame would stay.
    let _ = write!(stdout, "{ERASE}{LEAVE}").and_then(|()| stdout.flush());
    // Once the shell has taken the terminal back, the modes are its own.
    if is_in_foreground() {
        let _ = disable_raw_mode();
    }
    IS_RELEASED.store(true, Ordering::SeqCst);
}

/// Gives the terminal back for good.
pub fn finish() {
    IS_FINISHED.store(true, Ordering::SeqCst);
    release();
}

pub fn is_finished() -> bool {
    IS_FINISHED.load(Ordering::SeqCst)
}

/// Sends nothing while the terminal is given back.
pub fn send(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if IS_RELEASED.load(Ordering::SeqCst) {
        return Ok(());
    }
    stdout.write_all(bytes)?;
    stdout.flush()
}
