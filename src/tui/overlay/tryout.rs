//! The try view: some lines and their inputs as text to edit, above what running them gives.

use super::help::help;
use super::page::PageOverlay;
use crate::amd::{Encoded, Options, Wave};
use crate::db::{Flow, TargetSet, UnknownArchitecture};
use crate::eval::{ByteSource, Evaluation, GivenInput, InputSlot, Ran, Script, SlotRole, Stop};
use crate::page::{Page, Role, RunFocus};
use crate::program::{Choice, Item};
use crate::settings::{Action, KeyPlace};
use crate::tui::canvas::{Canvas, after, row, split_rows};
use crate::tui::environment::Environment;
use crate::tui::leftovers;
use crate::tui::pane::Pane;
use crate::tui::prompt::{Prompt, Typed};
use crate::tui::view::{Effect, Gesture, Reply, View, WHEEL_LINES};
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Modifier;
use std::collections::{HashMap, VecDeque};
use tui_input::InputRequest;
use unicode_width::UnicodeWidthStr;

/// All of them run again at each key.
pub const MOST_TRIED_LINES: usize = 64;

/// What the view starts with.
#[derive(Default)]
pub struct TriedCode {
    pub lines: Vec<String>,
    /// The line whose result is shown first.
    pub chosen: usize,
    /// The lines after them in a listing, which can be added one by one.
    pub following: Vec<String>,
}

impl TriedCode {
    /// The text of an item that can run, and after which the next one does.
    pub fn line(item: &Item, targets: TargetSet) -> Option<String> {
        Script::of_item(item, targets).filter(|_| item.entry().is_some_and(|entry| entry.flow(&[]) == Flow::Next))?;
        Some(item.encoded().map_or_else(|| item.text(), Encoded::text))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TryRow {
    Line(usize),
    Input(usize),
    More,
    Target,
    Results,
}

pub struct TryView {
    lines: Vec<Prompt>,
    following: VecDeque<String>,
    inputs: Vec<(InputSlot, Prompt)>,
    /// The values that were typed, by name. They are kept while no line has that name.
    typed: HashMap<String, String>,
    more: Prompt,
    target: Prompt,
    options: Options,
    script: Ran<Script>,
    evaluation: Ran<Evaluation>,
    /// The map of bytes, with the values that steer it. Making it takes a run of its own.
    byte_map: Option<(Vec<String>, Option<Vec<ByteSource>>)>,
    cursor: TryRow,
    /// The cursor has just come to a value, which typing therefore replaces.
    is_fresh: bool,
    /// The line whose result is shown.
    shown: usize,
    focus: RunFocus,
    pane: Pane,
    /// The width for which the pane's page was made, unless that is stale.
    made_for: Option<u16>,
    /// The help opens within the view, so that nothing typed is lost.
    help: Option<PageOverlay>,
}

impl TryView {
    /// An error says why the chosen line cannot run.
    pub fn new(code: TriedCode, choice: &Choice) -> Ran<Self> {
        let own = Script::read(&code.lines[code.chosen], choice)?;
        let target = Script::read(&code.lines.join("\n"), choice).map_or(own.target, |all| all.target);
        let unread = || Stop::WrongInput(String::new());
        let mut view = Self {
            lines: code.lines.iter().map(|line| Prompt::new(line)).collect(),
            following: code.following.into(),
            inputs: Vec::new(),
            typed: HashMap::new(),
            more: Prompt::default(),
            target: Prompt::new(target.name()),
            options: choice.options,
            script: Err(unread()),
            evaluation: Err(unread()),
            byte_map: None,
            cursor: TryRow::Line(code.chosen),
            is_fresh: true,
            shown: code.chosen,
            focus: RunFocus::default(),
            pane: Pane::default(),
            made_for: None,
            help: None,
        };
        view.read();
        match &view.evaluation {
            Err(stop @ Stop::CannotRun(_)) if view.lines.len() == 1 => return Err(stop.clone()),
            Ok(_) if !view.inputs.is_empty() => view.cursor = TryRow::Input(0),
            _ => {}
        }
        Ok(view)
    }

    fn rows(&self) -> Vec<TryRow> {
        let (lines, inputs) = ((0..self.lines.len()).map(TryRow::Line), (0..self.inputs.len()).map(TryRow::Input));
        lines.chain(inputs).chain([TryRow::More, TryRow::Target, TryRow::Results]).collect()
    }

    /// Reads the lines again. While they have an error, the inputs stay as they are.
    fn read(&mut self) {
        let code = self.lines.iter().map(Prompt::text).collect::<Vec<_>>().join("\n");
        let choice =
            self.target.text().trim().parse().map_err(|error: UnknownArchitecture| Stop::WrongInput(error.to_string()));
        self.script = choice.and_then(|choice| Script::read(&code, &Choice { options: self.options, ..choice }));
        self.byte_map = None;
        if let Some(slots) = self.script.as_ref().ok().and_then(|script| script.slots().ok()) {
            let input = |slot: InputSlot| {
                let prompt = Prompt::new(self.typed.get(&slot.name).unwrap_or(&slot.value));
                (slot, prompt)
            };
            self.inputs = slots.into_iter().filter(|slot| slot.role != SlotRole::Replaced).map(input).collect();
        }
        if !self.rows().contains(&self.cursor) {
            self.cursor = TryRow::More;
        }
        self.run();
    }

    /// Each is `NAME=VALUE`.
    fn given(&self) -> Vec<String> {
        let is_set = |(slot, prompt): &&(InputSlot, Prompt)| {
            !prompt.text().trim().is_empty() && (slot.role.is_source() || prompt.text() != slot.value)
        };
        let own = self
            .inputs
            .iter()
            .filter(is_set)
            .map(|(slot, prompt)| format!("{}={}", slot.name, prompt.text().replace(' ', "")));
        own.chain(self.more.text().split_whitespace().map(String::from)).collect()
    }

    fn run(&mut self) {
        let inputs = self.given().iter().map(|input| input.parse()).collect::<Ran<Vec<GivenInput>>>();
        let evaluation = self.script.as_ref().map_err(Stop::clone).and_then(|script| script.run(&inputs?));
        leftovers::replace(&mut self.evaluation, evaluation);
        self.made_for = None;
    }

    fn page(&mut self, width: usize) -> Page {
        let (script, evaluation) = match (&self.script, &self.evaluation) {
            (Ok(script), Ok(evaluation)) => (script, evaluation),
            (Err(stop), _) | (_, Err(stop)) => return Page::stopped(stop),
        };
        let steps = script.steps_of(self.shown);
        if steps.is_empty() || steps.end > evaluation.steps.len() {
            let reason =
                if steps.is_empty() { "This line has no instruction" } else { "The run ends before this line" };
            return Page::stopped(&Stop::CannotRun(reason.into()));
        }
        self.focus.steps = steps;
        let slot = |(slot, prompt): &(InputSlot, Prompt)| slot.with_value(prompt.text());
        let slots: Vec<_> = self.inputs.iter().map(slot).collect();
        // The map is that of the first lane, so it holds only where the others are steered alike.
        let is_alike = |slot: &InputSlot| {
            slot.role != SlotRole::Source || slot.given(&slot.value).is_ok_and(|own| own.values.is_uniform())
        };
        let has_map = evaluation.steps.len() == 1 && self.more.text().is_empty() && slots.iter().all(is_alike);
        let steering =
            Vec::from_iter(slots.iter().filter(|own| own.role != SlotRole::Bytes).map(|own| own.value.clone()));
        self.byte_map.take_if(|(known, _)| *known != steering);
        let map = has_map.then(|| self.byte_map.get_or_insert_with(|| (steering, script.byte_map(&slots))));
        Page::tried(evaluation, &self.focus, map.and_then(|(_, map)| map.as_deref()), width)
    }

    fn go_to(&mut self, row: TryRow) {
        (self.cursor, self.is_fresh) = (row, true);
        if let TryRow::Line(line) = row {
            (self.shown, self.made_for) = (line, None);
        }
    }

    fn move_by(&mut self, rows: isize) {
        let all = self.rows();
        let place = all.iter().position(|row| *row == self.cursor).unwrap_or(0);
        self.go_to(all[place.saturating_add_signed(rows).min(all.len() - 1)]);
    }

    fn step(&mut self, by: isize) {
        let line = (self.shown as isize + by).rem_euclid(self.lines.len() as isize) as usize;
        (self.shown, self.made_for) = (line, None);
        if matches!(self.cursor, TryRow::Line(_)) {
            self.cursor = TryRow::Line(line);
        }
    }

    fn move_lane(&mut self, by: isize) {
        if let Ok(evaluation) = &self.evaluation {
            let lane = (self.focus.lane(evaluation) as isize + by).rem_euclid(evaluation.lanes as isize);
            (self.focus.lane, self.made_for) = (Some(lane as usize), None);
        }
    }

    /// Adds lines below one, and goes to the last of them.
    fn insert(&mut self, above: usize, lines: &[&str], environment: &mut Environment) {
        if self.lines.len() + lines.len() > MOST_TRIED_LINES {
            return environment.say(format!("At most {MOST_TRIED_LINES} lines can be tried"));
        }
        self.lines.splice(above + 1..above + 1, lines.iter().map(|line| Prompt::new(line)));
        self.go_to(TryRow::Line(above + lines.len()));
    }

    fn write_line(&mut self, line: usize, typed: Typed, environment: &mut Environment) {
        match typed {
            Typed::Paste(text) if text.trim().contains('\n') => {
                let count = self.lines.len();
                self.insert(
                    line,
                    &text.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>(),
                    environment,
                );
                if self.lines.len() > count && self.lines[line].text().is_empty() {
                    self.lines.remove(line);
                    self.go_to(TryRow::Line(self.shown - 1));
                }
            }
            Typed::BACKSPACE if self.lines[line].text().is_empty() && self.lines.len() > 1 => {
                self.lines.remove(line);
                self.go_to(TryRow::Line(line.saturating_sub(1)));
            }
            _ if self.lines[line].write(typed) => {}
            _ => return,
        }
        self.read();
    }

    /// The command that gives the same result.
    fn command(&self) -> String {
        let quoted = |word: &str| {
            let is_plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || "=.,_+-%".contains(letter));
            if is_plain { word.into() } else { format!("'{}'", word.replace('\'', "'\\''")) }
        };
        let mut words = vec!["isa-tui eval -a".into(), quoted(self.target.text().trim())];
        words.extend(self.options.wave.map(|wave| format!("--wave {}", wave as u8)));
        words.extend(self.lines.iter().map(Prompt::text).filter(|line| !line.is_empty()).map(quoted));
        words.extend(self.given().iter().map(|input| quoted(input)));
        words.join(" ")
    }

    /// The label of a row, its text, and a remark that follows where there is room.
    fn parts(&self, row: TryRow) -> Option<(String, &Prompt, String)> {
        Some(match row {
            TryRow::Line(_) if self.lines.len() == 1 => ("line".into(), &self.lines[0], String::new()),
            TryRow::Line(line) => (
                format!("{} {}", if line == self.shown { "▶" } else { " " }, line + 1),
                &self.lines[line],
                String::new(),
            ),
            TryRow::Input(index) => {
                let (slot, prompt) = &self.inputs[index];
                let remark = match slot.role {
                    SlotRole::Kept => "before".into(),
                    SlotRole::Lanes => "the active lanes".into(),
                    SlotRole::Mode => "rounding and denormals".into(),
                    _ if slot.is_per_lane && row == self.cursor => {
                        format!("{}: such as 1.5, 0x3c, nan, 4*lane+1 or 1,2,3", slot.data_type)
                    }
                    _ => slot.data_type.to_string(),
                };
                (slot.name.clone(), prompt, remark)
            }
            TryRow::More => {
                ("more".into(), &self.more, if self.more.text().is_empty() { "NAME=VALUE …" } else { "" }.into())
            }
            TryRow::Target => ("on".into(), &self.target, String::new()),
            TryRow::Results => return None,
        })
    }

    /// Draws as many rows as fit, around the cursor. Gives the place of the text cursor.
    fn draw_rows(&self, canvas: &mut Canvas, area: Rect) -> Option<Position> {
        let rows: Vec<_> = self.rows().into_iter().filter_map(|row| Some((row, self.parts(row)?))).collect();
        let margin = rows.iter().map(|(_, (label, ..))| label.width()).max().unwrap_or(0).min(20) + 2;
        let place = |wanted| rows.iter().position(|(row, _)| *row == wanted);
        let (shown, height) = (place(TryRow::Line(self.shown)).unwrap_or(0), usize::from(area.height));
        let top = (place(self.cursor).unwrap_or(shown) + 1).saturating_sub(height.max(1));
        let mut cursor = None;
        for (index, (own, (label, prompt, remark))) in rows.iter().skip(top).take(height).enumerate() {
            let (whole, is_chosen) = (row(area, index), *own == self.cursor);
            canvas.write(whole, label, if is_chosen { Role::Heading } else { Role::Code });
            let text = after(whole, margin as u16);
            if is_chosen {
                cursor = prompt.draw(canvas, text, "");
            } else {
                canvas.write_clipped(text, prompt.text(), Role::Plain);
            }
            if is_chosen && self.is_fresh && matches!(own, TryRow::Input(_) | TryRow::Target) {
                canvas.emphasise(text, prompt.text(), 0..prompt.text().len(), Modifier::REVERSED);
            }
            canvas.write(after(text, prompt.text().width().max(18) as u16 + 2), remark, Role::Comment);
        }
        cursor
    }
}

impl View for TryView {
    fn place(&self) -> KeyPlace {
        match &self.help {
            Some(help) => help.place(),
            None if self.cursor == TryRow::Results => KeyPlace::TryResults,
            None => KeyPlace::Try,
        }
    }

    fn offers(&self, action: Action) -> bool {
        match action {
            Action::NextStep => self.lines.len() > 1,
            Action::Confirm => matches!(self.cursor, TryRow::Line(_)),
            _ => true,
        }
    }

    fn act(&mut self, action: Action, environment: &mut Environment) -> Reply {
        if let Some(help) = &mut self.help {
            if matches!(help.act(action, environment), Reply::Close) {
                self.help = None;
            }
            return Reply::Done;
        }
        match (action, self.cursor) {
            (Action::Up, TryRow::Results) if self.pane.top > 0 => self.pane.scroll(-1),
            (Action::Down, TryRow::Results) => self.pane.scroll(1),
            (Action::Up, _) => self.move_by(-1),
            (Action::Confirm, TryRow::Line(line)) => {
                let next = if line + 1 == self.lines.len() { self.following.pop_front() } else { None };
                self.insert(line, &[&next.unwrap_or_default()], environment);
                self.read();
            }
            (Action::Down | Action::Confirm, _) => self.move_by(1),
            (Action::PageUp, _) => self.pane.scroll(-self.pane.stride()),
            (Action::PageDown, _) => self.pane.scroll(self.pane.stride()),
            (Action::NextStep, _) => self.step(1),
            (Action::PreviousStep, _) => self.step(-1),
            (Action::Left, _) => self.move_lane(-1),
            (Action::Right, _) => self.move_lane(1),
            (Action::ToggleNumbers, _) => (self.focus.is_hex, self.made_for) = (!self.focus.is_hex, None),
            (Action::ToggleWave, _) => {
                let is_wide = self.evaluation.as_ref().map_or(self.options.wave.is_some(), |own| own.lanes == 64);
                self.options.wave = (!is_wide).then_some(Wave::W64);
                self.read();
            }
            (Action::Copy, _) => {
                environment.say("Sent the command to the clipboard");
                return Reply::Effect(Effect::Copy(self.command()));
            }
            (Action::PrintAndQuit, _) => return Reply::Effect(Effect::Quit { printing: Some(self.command()) }),
            (Action::Help, _) => self.help = Some(help(&environment.settings.keymap, self.place())),
            (Action::Cancel, _) => return Reply::Close,
            _ => return Reply::Ignored,
        }
        Reply::Done
    }

    fn write(&mut self, typed: Typed, environment: &mut Environment) -> Reply {
        let replaces = std::mem::take(&mut self.is_fresh)
            && matches!(typed, Typed::Paste(_) | Typed::Edit(InputRequest::InsertChar(_)));
        let write = |prompt: &mut Prompt| {
            if replaces {
                *prompt = Prompt::default();
            }
            prompt.write(typed)
        };
        match self.cursor {
            _ if self.help.is_some() => {}
            TryRow::Line(line) => self.write_line(line, typed, environment),
            TryRow::Input(index) => {
                let (slot, prompt) = &mut self.inputs[index];
                if write(prompt) {
                    self.typed.insert(slot.name.clone(), prompt.text().into());
                    self.run();
                }
            }
            TryRow::More if self.more.write(typed) => self.run(),
            TryRow::Target if write(&mut self.target) => self.read(),
            TryRow::More | TryRow::Target | TryRow::Results => {}
        }
        Reply::Done
    }

    fn point(&mut self, gesture: Gesture, at: Position, environment: &mut Environment) -> Reply {
        match (&mut self.help, gesture) {
            (Some(help), _) => {
                if matches!(help.point(gesture, at, environment), Reply::Close) {
                    self.help = None;
                }
            }
            (None, Gesture::Wheel(direction)) => self.pane.scroll(direction * WHEEL_LINES),
            (None, Gesture::Click) => {}
        }
        Reply::Done
    }

    /// The screen's query would look as if it took the keys.
    fn hides_screen(&self) -> bool {
        true
    }

    fn draw(&mut self, canvas: &mut Canvas, whole: Rect, environment: &Environment) -> Option<Position> {
        if let Some(help) = &mut self.help {
            return help.draw(canvas, whole, environment);
        }
        let height = (self.rows().len() as u16).min(whole.height * 2 / 5 + 1);
        let (rows, results) = split_rows(whole, height);
        let inside = canvas.frame(Rect { height: rows.height + 1, ..rows }, "Try", Role::Chosen);
        let cursor = self.draw_rows(canvas, inside.inner(Margin::new(1, 0)));

        let width = results.width.saturating_sub(4);
        if self.made_for.replace(width) != Some(width) {
            let mut page = self.page(width.into());
            if let Ok(evaluation) = &self.evaluation {
                page.subtitle = format!("{}, {} lanes", evaluation.target.name(), evaluation.lanes);
            }
            self.pane.replace(page);
        }
        let title = match self.lines.len() {
            _ if self.evaluation.is_err() => "No result".into(),
            1 => "Result".into(),
            count => format!("Line {} of {count}: {}", self.shown + 1, self.lines[self.shown].text()),
        };
        let title: String = title.chars().take(width.into()).collect();
        let role = if self.cursor == TryRow::Results { Role::Chosen } else { Role::Strong };
        let inside = self.pane.draw_frame(canvas, results, &title, role);
        self.pane.draw_lines(canvas, inside, |_| Modifier::empty());
        // The two frames share a rule.
        canvas.write(results, "├", Role::Plain);
        canvas.write_right(row(results, 0), "┤", Role::Plain);
        cursor
    }
}
