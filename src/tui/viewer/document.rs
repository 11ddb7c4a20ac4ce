//! An open listing: the cursor, the way back from each jump, and what it is checked against.

use super::landmark::Landmark;
use crate::db::{EntryId, Scope};
use crate::input::Parts;
use crate::listing::{File, Kernel, Listing, Statement};
use crate::page::{Context, Page};
use crate::tui::page_view::Subject;
use crate::tui::selection::Selection;

/// Takes about a millisecond, so that a key never waits for the survey.
const SURVEY_LINES: usize = 2000;
/// How far the first frame looks for the first instruction.
const OPENING_LINES: usize = 50_000;

pub struct Document {
    pub file: File,
    pub cursor: Selection,
    /// The targets of the porting check.
    pub port: Option<Scope>,
    origins: Vec<usize>,
}

impl Document {
    /// Opens on the first instruction.
    pub fn new(file: File) -> Self {
        let mut document = Self { file, cursor: Selection::default(), port: None, origins: Vec::new() };
        document.open();
        document
    }

    fn open(&mut self) {
        let listing = &mut self.file.listing;
        while listing.survey(SURVEY_LINES)
            && listing.first_instruction().is_none()
            && listing.surveyed_lines() < OPENING_LINES
        {}
        (self.cursor, self.origins) = Default::default();
        self.cursor.jump_to(listing.first_instruction().unwrap_or(0));
    }

    /// Lists another target of the bundle, and stays in the same kernel if that has it too.
    pub fn switch(&mut self, id: &str) -> std::io::Result<()> {
        let kernel = self.listing().kernel_at(self.line()).map(|(kernel, _)| kernel.name.clone());
        self.file.switch(id)?;
        self.open();
        let same = self.surveyed().kernels().iter().find(|other| Some(&other.name) == kernel.as_ref());
        if let Some(line) = same.map(|kernel| kernel.line) {
            self.cursor.jump_to(self.listing().instruction_from(line));
        }
        Ok(())
    }

    /// Takes a newer version of the file, with the same choices and at the same place. Gives what has to be said.
    pub fn replace(&mut self, mut file: File) -> Result<String, String> {
        let mut remark = String::new();
        if let Some(id) = self.file.id.as_deref().filter(|&id| file.id.as_deref() != Some(id)) {
            if file.bundle.as_ref().is_some_and(|bundle| bundle.ids().contains(&id)) {
                file.switch(id).map_err(|error| error.to_string())?;
            } else {
                remark = format!("; it no longer has {id}");
            }
        }
        (file.listing.chosen, file.listing.options) = (self.listing().chosen, self.listing().options);
        file.listing.survey_all();
        // A compiler may have only just begun to write it.
        if file.listing.first_instruction().is_none() && self.surveyed().first_instruction().is_some() {
            return Err("the file has no instructions now".into());
        }
        let line = self.line();
        let landmark = Landmark::new(self.surveyed(), line);
        let found = landmark.find(&file.listing).unwrap_or_else(|| {
            remark += &format!("; {} is gone", landmark.title());
            line.min(file.listing.text.line_count().saturating_sub(1))
        });
        self.cursor.shift_to(found);
        self.origins.clear();
        self.file = file;
        Ok(format!("Reloaded{remark}"))
    }

    pub fn listing(&self) -> &Listing {
        &self.file.listing
    }

    /// The listing, with all its kernels and labels known.
    pub fn surveyed(&mut self) -> &Listing {
        self.file.listing.survey_all();
        self.listing()
    }

    pub fn is_surveying(&self) -> bool {
        self.listing().surveyed_lines() < self.listing().text.line_count()
    }

    pub fn survey_a_little(&mut self) {
        self.file.listing.survey(SURVEY_LINES);
    }

    pub fn line(&self) -> usize {
        self.cursor.selected
    }

    /// What a line means depends on the lines above it.
    pub fn catch_up(&mut self) {
        let ahead = (self.line() + SURVEY_LINES / 2).saturating_sub(self.listing().surveyed_lines());
        self.file.listing.survey(ahead);
    }

    pub fn move_by(&mut self, lines: isize) {
        self.cursor.move_by(lines, self.file.listing.text.line_count());
    }

    /// Goes to a line, and remembers the way back.
    pub fn jump_to(&mut self, line: usize) {
        self.origins.push(self.line());
        self.cursor.jump_to(line);
    }

    pub fn go_back(&mut self) {
        if let Some(line) = self.origins.pop() {
            self.cursor.jump_to(line);
        }
    }

    /// The first instruction of the next kernel; or backwards, of this one or the one before.
    pub fn next_kernel(&mut self, forward: bool) -> Option<usize> {
        let line = self.line();
        let listing = self.surveyed();
        let first_line = |kernel: &Kernel| listing.instruction_from(kernel.line);
        let (above, below) =
            listing.kernels().split_at(listing.kernels().partition_point(|kernel| kernel.line <= line));
        if forward {
            below.first().map(first_line)
        } else {
            above.iter().rev().map(first_line).find(|&first| first < line)
        }
    }

    /// Where the branch or the call under the cursor leads.
    pub fn destination(&mut self) -> Option<usize> {
        self.surveyed();
        self.with_statement(|line, statement| self.listing().destination(line, statement))
    }

    /// The cursor's kernel at a glance.
    pub fn glance(&mut self) -> Option<Page> {
        let (line, to) = (self.line(), self.port);
        Some(Page::glance(&self.surveyed().summary(line, to)?, to))
    }

    /// Starts a porting check, and gives how many instructions of the cursor's kernel it marks.
    pub fn check(&mut self, to: Scope) -> usize {
        let line = self.line();
        self.port = Some(to);
        let summary = self.surveyed().summary(line, Some(to));
        summary.iter().flat_map(|summary| &summary.findings).map(|(_, count)| count).sum()
    }

    /// Looks at the first statement under the cursor, and its line.
    pub fn with_statement<T>(&self, look: impl FnOnce(usize, &Statement) -> Option<T>) -> Option<T> {
        let line = self.listing().owner(self.line());
        let text = self.listing().text.line(line);
        look(line, self.listing().statements(line, &Parts::of(&text)).first()?)
    }
}

impl Subject for Document {
    fn context(&self) -> Context {
        Context { scope: self.listing().targets_at(self.line()).0.into(), options: self.listing().options }
    }

    fn entry(&self) -> Option<EntryId> {
        self.with_statement(|_, statement| statement.entry)
    }

    fn page(&self, _encoding: usize) -> Page {
        Page::listing_line(self.listing(), self.line(), self.port)
    }
}
