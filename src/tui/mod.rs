//! The interactive front end: a plain loop of key, action, new state, draw. It draws nothing while idle.

mod app;
mod browser;
mod canvas;
mod clipboard;
mod editor;
mod environment;
mod events;
mod hints;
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
pub use terminal::is_available;
pub use view::Effect;

use painter::Painter;
use std::io::{self, Write};
use std::time::{Duration, Instant};
use terminal::Terminal;

/// How often an open file is looked at. Asking for its times works on network file systems, where no event comes.
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

pub fn run(mut app: App) -> io::Result<()> {
    let terminal = Terminal::enter(app.wants_mouse())?;
    let mut painter = Painter::new(crate::settings::locale_is_utf8());
    // Compiling the grammars takes longer than the first frame, so that frame goes without them.
    painter.paint(|buffer| app.draw(buffer))?;
    crate::page::warm_up();
    app.highlights = true;

    let mut next_look = Instant::now() + WATCH_INTERVAL;
    let farewell = 'browse: loop {
        painter.paint(|buffer| app.draw(buffer))?;
        while !events::is_waiting()? && app.work() {}
        if app.is_stale() || watch_until_input(&mut app, &mut next_look)? {
            continue;
        }
        for event in events::next_batch()? {
            match app.handle(event) {
                Effect::None => {}
                Effect::Copy(text) => clipboard::send(text)?,
                Effect::Repaint => painter.forget(),
                Effect::Suspend => {
                    terminal.suspend()?;
                    painter.forget();
                }
                Effect::Quit { printing } => break 'browse printing,
            }
        }
    };
    drop(terminal);
    app.remember();
    farewell.map_or(Ok(()), |text| writeln!(io::stdout(), "{}", text.trim_end()))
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
