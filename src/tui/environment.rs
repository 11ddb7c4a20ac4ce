//! What every view shares: the settings, the memory, and the line that answers a key.

use crate::amd::{Options, Wave};
use crate::page::CopyFormat;
use crate::settings::{Memory, Settings};

pub struct Environment {
    pub settings: Settings,
    pub memory: Memory,
    /// The form that was last copied, or else that of the settings.
    pub copy_format: CopyFormat,
    /// It is shown in place of the hints until the next key.
    pub status: Option<String>,
}

impl Environment {
    pub fn new(settings: Settings, memory: Memory) -> Self {
        Self { copy_format: settings.copy_format, status: None, settings, memory }
    }

    /// Gives the wave size that the options do not have, and says that it is shown now.
    pub fn announce_other_wave(&mut self, options: Options) -> Wave {
        let wave = if options.wave == Some(Wave::W64) { Wave::W32 } else { Wave::W64 };
        self.say(format!("Showing wave{} where a target has both sizes", wave as u8));
        wave
    }

    pub fn say(&mut self, message: impl Into<String>) {
        self.status = Some(message.into());
    }
}
