//! Signals, hang-ups and job control.

use super::terminal;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};
use signal_hook::consts::signal::*;
use signal_hook::flag::{register, register_conditional_default};
use signal_hook::iterator::Signals;
use signal_hook::low_level::{emulate_default_handler, exit, raise};
use std::ffi::c_int;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, thread};

/// The signals that end a program, and that leave it well enough to tidy up first.
const FATAL: [c_int; 9] = [SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGXFSZ, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2];

/// From now on, signals wait for [`watch`].
pub fn catch_signals() -> io::Result<Signals> {
    // A stopped job that is killed has nothing to restore, and could stop again before another thread gets to run.
    for signal in FATAL {
        register(signal, terminal::IS_FINISHED.clone())?;
        register_conditional_default(signal, terminal::IS_RELEASED.clone())?;
    }
    Signals::new(FATAL.into_iter().chain([SIGTSTP, SIGCONT]))
}

/// Acts from other threads, because crossterm never returns from a read on a terminal that has gone.
pub fn watch(mut signals: Signals, mouse: bool) {
    thread::spawn(move || {
        for signal in &mut signals {
            // Holding the lock keeps the other thread from painting or leaving in between.
            let _screen = io::stdout().lock();
            // SIGSTOP cannot be caught, so even on SIGCONT the terminal may not have been given back yet.
            terminal::release();
            let _ = if signal == SIGCONT { resume(mouse) } else { emulate_default_handler(signal) };
        }
    });
    // A process that is not the session's leader may get no SIGHUP.
    thread::spawn(|| {
        let stdout = io::stdout();
        let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
        while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
        if watched[0].revents().contains(PollFlags::HUP) {
            exit(128 + SIGHUP);
        }
    });
}

fn resume(mouse: bool) -> io::Result<()> {
    if terminal::is_finished() {
        return Ok(());
    }
    if !terminal::is_in_foreground() {
        // After `bg` it stops again, as any program does that wants the terminal. `fg` then continues it.
        return raise(SIGTTOU);
    }
    terminal::take(mouse)?;
    // The loop repaints everything after a resize.
    raise(SIGWINCH)
}

/// Stops the whole job, as the terminal would outside raw mode.
pub fn suspend() -> io::Result<()> {
    // A job that leads its session has no shell to resume it.
    if getsid(None)? == getpgrp() {
        return Ok(());
    }
    // The shell may take the terminal as soon as another process of the job has stopped.
    terminal::release();
    Ok(kill_current_process_group(Signal::TSTP)?)
}

/// `xclip` lives on as the clipboard's owner, so it must not stop or be hung up on with this job.
pub fn set_apart(command: &mut Command) {
    command.process_group(0);
}
