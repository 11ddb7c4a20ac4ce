//! The interactive front end: a plain loop of key, action, new state, draw. It draws nothing while idle.

mod addresses;
mod app;
mod browser;
mod canvas;
mod clipboard;
mod edited;
mod editor;
mod environment;
mod events;
mod hints;
mod leftovers;
mod overlay;
mod page_view;
mod painter;
mod pane;
mod prompt;
mod screen;
mod selection;
mod terminal;
#[cfg(unix)]
mod unix;
mod view;
mod viewer;

pub use app::App;
pub use painter::Painter;
pub use terminal::is_available;
pub use view::Effect;

use crate::progress;
use crossterm::terminal::size;
use std::io::{self, Write};
use std::time::{Duration, Instant};

/// How often an open file is looked at. Asking for its times works on network file systems, where no event comes.
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

pub fn run(mut app: App) -> io::Result<()> {
    let outcome = enter(&mut app).and_then(|painter| interact(&mut app, painter));
    terminal::finish();
    let printed = outcome?.map_or(Ok(()), |text| writeln!(io::stdout(), "{}", text.trim_end()));
    if let Some(warning) = app.remember() {
        let _ = writeln!(io::stderr(), "isa-tui: {warning}");
    }
    printed
}

/// Takes the terminal, sees to it that a panic or a signal gives it back, and shows the first frame.
fn enter(app: &mut App) -> io::Result<Painter> {
    let mouse = app.wants_mouse();
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        terminal::finish();
        report(panic);
    }));
    #[cfg(unix)]
    let signals = unix::catch_signals()?;
    terminal::take(mouse)?;
    // crossterm hears of resizes only from its first poll on, and a resumed job repaints by way of one.
    events::is_waiting()?;
    let mut painter = Painter::new(crate::settings::locale_is_utf8());
    painter.reset(size()?);
    show(app, &mut painter)?;
    #[cfg(unix)]
    unix::watch(signals, mouse);
    Ok(painter)
}

/// Gives the text that is to be printed on the way out.
fn interact(app: &mut App, mut painter: Painter) -> io::Result<Option<String>> {
    // Compiling the grammars takes longer than the first frame, so that frame has gone without them.
    crate::page::warm_up();
    app.highlights = true;

    let mut next_look = Instant::now() + WATCH_INTERVAL;
    loop {
        show(app, &mut painter)?;
        while !events::is_waiting()? && app.work() {}
        if app.is_stale() || watch_until_input(app, &mut next_look)? {
            continue;
        }
        for event in events::next_batch()? {
            let (effect, has_shown_progress) = progress::watch(show_progress, || app.handle(event));
            if has_shown_progress {
                painter.reset(size()?);
            }
            match effect {
                Effect::None => {}
                Effect::Copy(text) => {
                    if clipboard::send(text)? == clipboard::Aftermath::MaySpill {
                        painter.reset(size()?);
                    }
                }
                Effect::Repaint => painter.reset(size()?),
                Effect::Suspend => {
                    #[cfg(unix)]
                    unix::suspend()?;
                }
                Effect::Quit { printing } => return Ok(printing),
            }
        }
    }
}

fn show(app: &mut App, painter: &mut Painter) -> io::Result<()> {
    let frame = painter.paint(|buffer| app.draw(buffer));
    terminal::send(frame.as_bytes())?;
    // If it shares a core with the terminal, that would wait for the work that is meant for the time between keys.
    std::thread::yield_now();
    leftovers::free();
    painter.get_ready();
    Ok(())
}

/// Writes over the hints. The painter does not know of it.
fn show_progress(text: &str) {
    if let Ok((_, rows)) = size() {
        let _ = terminal::send(format!("\x1b[{rows}H\x1b[m {text}\x1b[K").as_bytes());
    }
}

/// Returns early, with `true`, if a watched file changes the frame. With none to watch, it returns at once.
fn watch_until_input(app: &mut App, next_look: &mut Instant) -> io::Result<bool> {
    while app.is_watching() {
        if Instant::now() >= *next_look {
            *next_look = Instant::now() + WATCH_INTERVAL;
            if app.watch() {
                return Ok(true);
            }
        }
        if events::arrives_by(*next_look)? {
            break;
        }
    }
    Ok(false)
}
