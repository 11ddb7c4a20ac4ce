//! The browser's times, bytes and memory, as seen through a pseudo-terminal.

use super::{LABEL_COLUMNS, compare, heading, median};
use crate::pty::Session;
use crate::tools::Product;
use anyhow::{Context, Result};
use std::path::Path;
use std::time::{Duration, Instant};

const SIZE: (u16, u16) = (120, 40);
const RUNS: usize = 7;
/// The silence that ends the answer to a key.
const QUIET: Duration = Duration::from_millis(60);
const DOWN: &str = "\x1b[B";
const ERASE: &str = "\x7f";
const TRY: &str = "\x1b[19~";
const QUERY: [&str; 6] = ["f", "m", "a", "f", "3", "2"];

/// Gives the milliseconds until `marker` is on screen, and waits until all is quiet.
fn start(program: &Path, arguments: &[&str], marker: &str) -> (Session, f64) {
    let mut session = Session::start(program, arguments, &[], SIZE);
    let first_frame = session.wait_for(marker) - session.started;
    session.settle(5 * QUIET);
    (session, 1e3 * first_frame.as_secs_f64())
}

/// The medians of the milliseconds to a key's last byte, and of its bytes.
fn press(session: &mut Session, keys: &[&str]) -> Result<[f64; 2]> {
    let one = |key: &&str| {
        let (before, sent) = (session.output.len(), Instant::now());
        session.send(key);
        let answered = session.settle(QUIET).with_context(|| format!("{key:?} changed nothing"))?;
        Ok([1e3 * (answered - sent).as_secs_f64(), (session.output.len() - before) as f64])
    };
    let all = keys.iter().map(one).collect::<Result<Vec<_>>>()?;
    Ok([0, 1].map(|figure| median(all.iter().map(|figures| figures[figure]))))
}

/// A row of the process's status: `VmHWM` is its peak, and `RssAnon` what it does not share with the page cache.
fn mebibytes(session: &Session, row: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", session.child.process_id().unwrap_or(0)))?;
    let value = status.lines().find_map(|line| line.strip_prefix(row)?.strip_prefix(':')).context(row.to_owned())?;
    Ok(value.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

/// On the All tab, which has the most rows. fzf gets the same rows, and the cheapest preview that there is.
pub fn beside_fzf(product: &Product, fzf: &Path, folder: &Path) -> Result<()> {
    let rows = folder.join("rows.txt");
    std::fs::write(&rows, product.lines(&["list"], "")?.join("\n"))?;
    let measure = |program: &Path, options: &str| {
        let script = format!("exec \"$0\" {options} < \"$1\"");
        let arguments = ["-c", &script, &program.to_string_lossy(), &rows.to_string_lossy()];
        let (mut session, first_frame) = start(Path::new("/bin/sh"), &arguments, "buffer_atomic");
        let ([down, down_bytes], [key, key_bytes]) = (press(&mut session, &[DOWN; 10])?, press(&mut session, &QUERY)?);
        let (peak, own) = (mebibytes(&session, "VmHWM")?, mebibytes(&session, "RssAnon")?);
        Ok::<_, anyhow::Error>([first_frame, key, down, key_bytes, down_bytes, peak, own])
    };
    let pair = |_| Ok([measure(&product.0, "")?, measure(fzf, "--reverse --preview 'echo {}'")?]);
    let runs = (0..RUNS).map(pair).collect::<Result<Vec<_>>>()?;
    heading("The browser", "fzf");
    let labels = [
        "first frame, ms",
        "typed key, ms",
        "Down, ms",
        "typed key, bytes",
        "Down, bytes",
        "peak resident, MiB",
        "private, MiB",
    ];
    for (figure, label) in labels.into_iter().enumerate() {
        compare(label, &runs.iter().map(|pair| pair.map(|figures| figures[figure])).collect::<Vec<_>>());
    }
    Ok(())
}

/// The milliseconds that a typed key takes on the All tab.
pub fn typed_key(product: &Product) -> Result<f64> {
    Ok(press(&mut start(&product.0, &[], "buffer_atomic").0, &QUERY)?[0])
}

/// Starts the browser, and presses the keys that lead to a view.
fn open(product: &Product, arguments: &[&str], opening: &[&str]) -> (Session, f64) {
    let (mut session, first_frame) = start(&product.0, arguments, "quit");
    for keys in opening {
        session.send(keys);
        session.settle(15 * QUIET);
    }
    (session, first_frame)
}

/// A key that changes a value in the try view, beside Down in the list. All 64 lanes have different values.
pub fn try_view(product: &Product) -> Result<()> {
    let steps = ["shr:1", "shr:2", "shr:4", "shr:8", "bcast:15 row_mask:0xa", "bcast:31 row_mask:0xc"];
    let steps = steps.map(|control| format!("v_add_f32_dpp v0, v0, v0 row_{control}\n")).concat();
    let reduction = format!("\x1b[200~{steps}v_mul_f32 v1, v0, v0\nv_readlane_b32 s0, v1, 63\x1b[201~");
    let lines = [
        "v_fma_f32",
        "v_add_f32_dpp v0, v1, v1 row_shr:1",
        "v_perm_b32",
        "v_mfma_f32_16x16x16_f16",
        "v_mfma_f32_32x32x8_f16",
    ];
    let (mut list, _) = open(product, &["-a", "gfx942", "v_"], &[]);
    println!("\n{:LABEL_COLUMNS$} {:>10} {:>10} {:>7}", "The try view, in ms", "Down", "its key", "ratio");
    for (name, code) in lines.map(|line| (line, line)).into_iter().chain([("a reduction of eight lines", &*reduction)])
    {
        let (mut view, _) = open(product, &["-a", "gfx942"], &[code, TRY, "lane+1"]);
        let pair = |_| Ok([press(&mut list, &[DOWN; 4])?[0], press(&mut view, &["1", ERASE, "2", ERASE])?[0]]);
        compare(name, &(0..RUNS).map(pair).collect::<Result<Vec<_>>>()?);
    }
    Ok(())
}

/// Each view: how it is reached, and then one key ten times.
pub fn views(product: &Product, corpus: &Path) -> Result<()> {
    let (tenth, text) = (corpus.with_file_name("tenth.s"), std::fs::read_to_string(corpus)?);
    std::fs::write(&tenth, text.lines().take(super::INSTRUCTIONS / 10).collect::<Vec<_>>().join("\n"))?;
    let (whole, tenth) = (corpus.to_string_lossy(), tenth.to_string_lossy());
    let [cubin, ptx, host, kernels] = ["large.cubin", "large.ptx", "cuda-host.o", "clang.s"]
        .map(|name| corpus.with_file_name(name).to_string_lossy().into_owned());
    let views: &[(&str, &[&str], &[&str], &str)] = &[
        ("list", &["-a", "gfx942", "v_"], &[], DOWN),
        ("SASS list", &["-a", "sass"], &[], DOWN),
        ("PTX list", &["-a", "ptx"], &[], DOWN),
        ("page, with its availability", &["-a", "gfx942", "v_fma_f32"], &["\r"], "j"),
        ("bit editor", &["-a", "gfx942", "v_fma_f32"], &["\r", "e"], "k"),
        ("diff", &["-a", "gfx942", "diff:gfx1201"], &[], DOWN),
        ("stacked diagrams", &["-a", "gfx942", "v_"], &["\r", "s", "gfx1201", "\r", "/"], DOWN),
        ("matrix layout", &["-a", "gfx942", "v_mfma_f32_32x32x8_f16"], &["\r", "L"], "j"),
        ("layout of wgmma", &["-a", "sm_90a", "wgmma.mma_async.m64n256k16.f32.f16.f16"], &["\r", "L"], "j"),
        ("editor of a descriptor", &["-a", "gfx942", "v#"], &["\r", "e"], "l"),
        ("targets' pages", &["kind:target"], &[], DOWN),
        ("occupancy", &["-a", "gfx942", "gfx942"], &["\r", "o", "6"], "1"),
        ("kernels, with waits and hazards", &["view", &kernels], &[], "j"),
        ("kernels, checked for another GPU", &["view", &kernels], &["c", "1201", "\r"], "j"),
        ("program with a fatbin", &["view", "-a", "h100", &host], &[], "j"),
        ("large.cubin", &["view", &cubin], &[], "j"),
        ("large.ptx", &["view", &ptx], &["G"], "k"),
        ("listing of 100,000 lines", &["view", &tenth], &[], "j"),
        ("listing of a million lines", &["view", &whole], &["G"], "k"),
    ];
    println!("\n{:LABEL_COLUMNS$} {:>10} {:>10} {:>7}", "Views", "start, ms", "key, ms", "MiB");
    for (name, arguments, opening, key) in views.iter().copied() {
        let (mut session, first_frame) = open(product, arguments, opening);
        // A digit is typed and erased in turn, so that each key leaves a value that can be used.
        let keys = if key == "1" { [key, ERASE].repeat(5) } else { vec![key; 10] };
        let [time, _] = press(&mut session, &keys).context(name)?;
        println!("{name:LABEL_COLUMNS$} {first_frame:10.2} {time:10.2} {:7.1}", mebibytes(&session, "VmHWM")?);
    }
    println!("the listing of a million lines has {:.1} MiB", text.len() as f64 / f64::from(1 << 20));
    Ok(())
}
