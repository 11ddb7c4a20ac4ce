//! Dumps give the bytes that were dumped, or a refusal.

use isa_tui::program::dump::*;

fn read(text: &str) -> Result<Vec<Chunk>, DumpError> {
    let (mut reader, mut chunks) = (DumpReader::default(), Vec::new());
    for line in text.lines() {
        reader.line(line, &mut chunks)?;
    }
    reader.finish(&mut chunks)?;
    Ok(chunks)
}

fn joined(chunks: &[Chunk]) -> Vec<u8> {
    chunks.iter().flat_map(|chunk| chunk.bytes.clone()).collect()
}

fn bytes(text: &str) -> Vec<u8> {
    joined(&read(text).unwrap_or_else(|error| panic!("{error}:\n{text}")))
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn refusal(text: &str) -> String {
    read(text).map_or_else(|error| error.to_string(), |chunks| panic!("{text}\nwas read as {chunks:x?}"))
}

fn value(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
}

fn text_column(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte as char } else { '.' }).collect()
}

/// Lays out lines of 16 bytes, with a `*` for those that repeat, and then the closing offset.
fn squeezed(code: &[u8], offset: fn(usize) -> String, columns: impl Fn(&[u8]) -> String) -> String {
    let mut text = String::new();
    for (index, line) in code.chunks(16).enumerate() {
        if index == 0 || !code[..16 * index].ends_with(line) || line.len() < 16 {
            text += &format!("{}{}\n", offset(16 * index), columns(line));
        } else if !text.ends_with("*\n") {
            text += "*\n";
        }
    }
    let end = offset(code.len());
    if end.is_empty() { text } else { text + &end + "\n" }
}

/// `od -A radix -t kind`.
fn od(code: &[u8], radix: char, kind: &str) -> String {
    let offset: fn(usize) -> String = match radix {
        'o' => |offset| format!("{offset:07o}"),
        'd' => |offset| format!("{offset:07}"),
        'x' => |offset| format!("{offset:06x}"),
        _ => |_| String::new(),
    };
    let size: usize = kind[1..2].parse().unwrap();
    let (unused, most) = (128 - 8 * size, u128::MAX >> (128 - 8 * size));
    let cell = |group: &[u8]| match &kind[..1] {
        "x" => format!(" {:01$x}", value(group), 2 * size),
        "o" => format!(" {:01$o}", value(group), (8 * size).div_ceil(3)),
        "u" => format!(" {:1$}", value(group), most.to_string().len()),
        _ => format!(" {:1$}", (value(group) as i128) << unused >> unused, (most / 2).to_string().len() + 1),
    };
    squeezed(code, offset, |line| {
        let cells: String = line.chunks(size).map(cell).collect();
        let width = cell(&[]).len() * 16 / size;
        if kind.ends_with('z') { format!("{cells:width$}  >{}<", text_column(line)) } else { cells }
    })
}

fn hexdump(code: &[u8], option: &str) -> String {
    if option == "-C" {
        return squeezed(
            code,
            |offset| format!("{offset:08x}"),
            |line| {
                let half = |half: &[u8]| half.iter().map(|byte| format!(" {byte:02x}")).collect::<String>() + " ";
                format!(" {:50} |{}|", line.chunks(8).map(half).collect::<String>(), text_column(line))
            },
        );
    }
    let (size, cell): (_, fn(u128) -> String) = match option {
        "-b" => (1, |value| format!(" {value:03o}")),
        "-d" => (2, |value| format!("   {value:05}")),
        "-o" => (2, |value| format!("  {value:06o}")),
        "-x" => (2, |value| format!("    {value:04x}")),
        _ => (2, |value| format!(" {value:04x}")),
    };
    let width = cell(0).len() * 16 / size;
    let columns = |line: &[u8]| format!("{:width$}", line.chunks(size).map(value).map(cell).collect::<String>());
    squeezed(code, |offset| format!("{offset:07x}"), columns)
}

/// `xxd -g size -c columns`, with one more option.
fn xxd(code: &[u8], size: usize, columns: usize, option: &str) -> String {
    let group = |group: &[u8]| match option {
        "-e" => format!("{:>1$} ", format!("{:01$x}", value(group), 2 * group.len()), 2 * size),
        "-b" => group.iter().map(|byte| format!("{byte:08b}")).collect::<String>() + " ",
        _ => group.iter().map(|byte| format!("{byte:02x}")).collect::<String>() + " ",
    };
    let groups = |line: &[u8]| line.chunks(size).map(group).collect::<String>();
    let width = groups(&vec![0; columns]).len();
    let line = |(index, line): (usize, &[u8])| match option {
        "-p" => groups(line).replace(' ', "") + "\n",
        "-d" => format!("{:08}: {:width$} {}\n", index * columns, groups(line), text_column(line)),
        _ => format!("{:08x}: {:width$} {}\n", index * columns, groups(line), text_column(line)),
    };
    code.chunks(columns).enumerate().map(line).collect()
}

/// Each command, with what it prints for the code.
fn dumps(code: &[u8]) -> Vec<(String, String)> {
    let mut dumps = Vec::new();
    for radix in ['o', 'd', 'x', 'n'] {
        for kind in ["x1", "x2", "x4", "x8", "x1z", "x4z", "o1", "o2", "o4", "u1", "u2", "u4", "d1", "d2", "d4"] {
            dumps.push((format!("od -A{radix} -t{kind}"), od(code, radix, kind)));
        }
    }
    for option in ["", "-C", "-x", "-b", "-d", "-o"] {
        dumps.push((format!("hexdump {option}"), hexdump(code, option)));
    }
    for (size, columns) in [(1, 8), (1, 16), (2, 16), (4, 4), (4, 16), (8, 16), (16, 32)] {
        for option in ["", "-e", "-d", "-b"] {
            dumps.push((format!("xxd {option} -g{size} -c{columns}"), xxd(code, size, columns, option)));
        }
    }
    dumps.push(("xxd -p".into(), xxd(code, 1, 30, "-p")));
    dumps
}

/// Whole words of code that is random, repeats itself, has no hex letter, or has text that looks like a dump.
fn random_code(random: &mut fastrand::Rng, kind: usize) -> Vec<u8> {
    let length = 4 * random.usize(1..=50);
    let mut code: Vec<u8> = match kind % 5 {
        0 | 1 => (0..length).map(|_| random.u8(..)).collect(),
        2 => (0..length).map(|_| 16 * random.u8(..10) + random.u8(..10)).collect(),
        3 => (0..length).map(|_| *random.choice(b"  0123abcdef").unwrap()).collect(),
        _ => (0..length).map(|_| *random.choice(b" |<>`*#;/.:\0\x10").unwrap()).collect(),
    };
    if kind % 5 == 1 {
        let start = 16 * random.usize(1..4);
        (start..length.min(start + 16 * random.usize(1..8))).for_each(|index| code[index] = code[index - 16]);
    }
    code
}

#[test]
fn every_layout_gives_the_same_bytes_or_a_refusal() {
    let mut random = fastrand::Rng::with_seed(1);
    for kind in 0..200 {
        let code = random_code(&mut random, kind);
        for (command, text) in dumps(&code) {
            let is_hex = !["-to", "-tu", "-td", "-b", "hexdump -d", "-o"].iter().any(|option| command.contains(option));
            let chunks = match read(&text) {
                Ok(chunks) => chunks,
                Err(error) if is_hex => {
                    let is_common = ["xxd  ", "xxd -e", "-Ax", "-C", "-x"].iter().any(|part| command.contains(part));
                    let has_excuse = text.contains("*\n") || code.len() <= 16 || command.contains("-An");
                    assert!(!is_common && has_excuse, "{command}: {error}\n{text}");
                    continue;
                }
                Err(error) => {
                    assert!(matches!(error.fault, DumpFault::OtherNotation(_)), "{command}: {error}\n{text}");
                    continue;
                }
            };
            // Without offsets, nothing tells the padding of the last value from code.
            let size = if command == "od -An -tx8" { 8 } else { 4 };
            let expected = [&code[..], &[0; 4][..code.len() % size]].concat();
            let in_order = |&order| chunks.iter().flat_map(|chunk| chunk.reordered(order)).collect::<Vec<_>>();
            let is_alternative = chunks[0].alternatives.iter().map(in_order).any(|bytes| bytes == expected);
            assert!(joined(&chunks) == expected || is_alternative, "{command}\n{text}");
            assert!(text.lines().next().is_some_and(is_dump_line), "{command}\n{text}");
        }
    }
}

#[test]
fn quoting_and_case_change_nothing() {
    let code = random_code(&mut fastrand::Rng::with_seed(2), 0);
    for (command, text) in dumps(&code) {
        let quoted: String = text.lines().map(|line| format!("> {line}\n\n")).collect();
        let ticked: String = text.lines().map(|line| format!("`{line}`\n")).collect();
        for variant in [text.to_uppercase(), quoted, ticked, format!("I get:\n```text\n{text}```\nAny idea?")] {
            assert_eq!(read(&variant).ok(), read(&text).ok(), "{command}\n{variant}");
        }
    }
}

#[test]
fn lists_arrays_and_directives_give_their_values() {
    let cases = [
        "be8003a1 0000002a",
        "0xbe8003a1,\n0x2a,",
        "a1 03 80 be 2a 00 00 00",
        "0x0000002abe8003a1",
        "['be8003a1', '0000002a']",
        "code = [\n  0xbe8003a1,  # move\n  0x2a,\n]",
        r"\xa1\x03\x80\xbe\x2a\x00\x00\x00",
        r"code = b'\xa1\x03\x80\xbe*\x00\x00\x00'",
        "const char *code = \"\\xa1\\x03\\x80\\xbe\" // move\n  \"*\\0\\0\\0\";",
        "static const uint32_t char8[2] =\n{\n  0xBE8003A1u, /* not\n  0x1, */ 42\n};\nint length = 2;",
        "int code[] = { -1098906719, 052 };",
        "unsigned short code[] = { 0x3a1, 0xbe80, 0b101010, 0 };",
        "std::array<uint64_t, 1> code{0x2abe8003a1ULL};",
        "const BYTES: [u32; 2] = [0xbe80_03a1, 042u32];",
        "bytes([161, 3, 128, 190, 42, 0, 0, 0])",
        "np.array([0xbe8003a1, 42], dtype=np.uint32)",
        ".long 3196060577\nnext: .int 052 ; a comment",
        ".byte -95, 3\n.short 0xbe80\n.dword 0b101010",
        ".quad 0x2abe8003a1",
        "0x7000 <f<int>+8>:\t0xbe8003a1\t0x0000002a",
        "0x7000:\t0x03a1\t0xbe80\n0x7004:\t0x002a\t0x0000",
        "Hex dump of section '.text':\n  0x00000100 a10380be 2a000000                   ....*...",
        "k.o:\tfile format elf64-amdgpu\nContents of section .text:\n 12345674 a10380be 2a000000     ....*...",
        "100000 be8003a1 0000002a\n100008",
        "00000000 be8003a1\n00000004 0000002a",
    ];
    for text in cases {
        assert_eq!(bytes(text), words(&[0xbe8003a1, 42]), "{text}");
    }
}

#[test]
fn bare_digits_say_how_else_they_can_be_meant() {
    let cases: [(_, _, &[_]); 7] = [
        ("02040501", Order::Words, &[Order::Bytes]),
        ("0x02040501", Order::Words, &[]),
        ("0105 0402", Order::Bytes, &[Order::Halves]),
        ("010504020000002a", Order::Bytes, &[Order::Quads, Order::Words]),
        ("00000000: 020405a1  ....", Order::Words, &[Order::Bytes]),
        ("00000000: 02040541  A...", Order::Words, &[]),
        ("00000000: 02040541  ...A", Order::Bytes, &[]),
    ];
    for (text, order, alternatives) in cases {
        let chunk = &read(text).unwrap()[0];
        assert_eq!((chunk.order, chunk.alternatives), (order, alternatives), "{text}");
    }
}

#[test]
fn one_line_settles_the_order_of_a_long_dump() {
    for place in [0, 2000, 3996] {
        let mut code = words(&[0xbf800001; 1000]);
        code[place] = b'A';
        for option in ["", "-e"] {
            let chunks = read(&xxd(&code, 4, 16, option)).unwrap();
            assert!(joined(&chunks) == code && chunks.iter().all(|chunk| chunk.alternatives.is_empty()));
        }
    }
}

#[test]
fn offsets_give_lengths_and_addresses() {
    let line = "0001 bf80 0001 bf80 0001 bf80 0001 bf80";
    assert_eq!(bytes(&format!("0000000 {line}\n*\n0000100 {line}\n0000120")).len(), 80);
    assert_eq!(bytes(&format!("0000000 {line}\n*\n0000100 {line}\n0000110")).len(), 272);
    assert_eq!(bytes("0000000 bf800001 0000002a\n0000005"), [1, 0, 0x80, 0xbf, 42]);
    assert_eq!(bytes("00000000: 0000 0000  ....\n*\n00000010: 0000 0000  ....").len(), 20);
    let chunks = read("000100 bf800001\n...\n000240 bf810000\n000244").unwrap();
    assert_eq!(chunks.iter().map(|chunk| chunk.address).collect::<Vec<_>>(), [Some(0x100), Some(0x240)]);
}

#[test]
fn what_cannot_be_read_names_the_cause() {
    let cases = [
        ("0000000 001641 137200\n0000004", "octal"),
        ("0000000   12345678   23456789\n0000010", "decimal"),
        ("0000000 241 003   *  \\0\n0000004", "characters"),
        ("00000000: 10100001 00000011  ..", "binary"),
        ("0x7000:\t12345678\t23456789", "decimal"),
        ("0x7000:\t027640001641", "octal"),
        ("0x7000:\t10100001\t00000011", "binary"),
        ("[12, 34, 56, 78]", "decimal"),
        ("0xbe8003a1, 42", "decimal"),
        ("be8003a1\n3196060577", "decimal"),
        (" bf800001 bf800001\n*\n bf810000", "length of `*` is unknown"),
        ("000000 bf800001\n*", "length of `*` is unknown"),
        ("bf800001\n...\nbf810000", "length of `...` is unknown"),
        ("0000000 0001 bf80 0001 bf80 0001 bf80 0001 bf80\n*\n0000100", "octal, decimal or hex"),
        ("000000 bf800001\n*\nfffff0 bf800002\n*\n1000100", "16 MiB"),
        ("000000 bf800001\n000040", "does not fit"),
        ("00000000: 41000000  A...\n00000004: 41000000  ...A", "byte order"),
        ("00000000: a103 8gbe  ....", "`8gbe` is not a hex number"),
        ("be8003a1 0000002g", "`0000002g` is not a hex number"),
        ("[ 1.5] gpu: 0000: be8003a1 be8003a1 be8003a1 be8003a1 be8003a1", "not a hex number"),
        ("0xc07f", "too short"),
        ("be8003a1 2a", "neither all bytes nor all whole words"),
        ("x = [0x1, 0x2,\n0xbe8003a1]", "neither all bytes nor all whole words"),
        ("uint8_t code[] = { 0x100 };", "8 bits"),
        ("uint32_t code[] = { NOP, 1 };", "`NOP` is not a number"),
        ("let code: [u32; 4] = [0xbf800000; 4];", "not a number"),
        ("uint32_t code[] = {\n#if A\n1,\n#endif\n};", "not a number"),
        (".long 5 -2", "not a number"),
        (".fill 4, 4, 0xbf800000", "`.fill`"),
        ("/* bf800001\nbf810000", "never closed"),
    ];
    for (text, cause) in cases {
        assert!(refusal(text).contains(cause), "{text}\n{}", refusal(text));
    }
}

#[test]
fn reading_goes_on_after_an_error() {
    let (mut reader, mut chunks) = (DumpReader::default(), Vec::new());
    let lines = ["bf800001", "bf80000g", "bf810000"];
    let errors: Vec<_> = lines.iter().filter_map(|line| reader.line(line, &mut chunks).err()).collect();
    assert_eq!((errors.len(), errors[0].line), (1, 2));
    assert_eq!(joined(&chunks), words(&[0xbf800001, 0xbf810000]));
}

#[test]
fn prose_and_assembly_are_not_dumps() {
    let lines = [
        "add",
        "64 lanes are active in kernels/*",
        "1. Add a face",
        "* a point",
        "[the manual](manual.pdf)",
        "0000000000000100 <main>:",
        "=> 0x00007ffe00001008 <+8>:     s_nop 0",
        "\tv_add_f32 v1, 0x3fc00001, v[2:3]",
        "unsigned int code_len = 24;",
        "int main() {",
    ];
    for line in lines {
        assert_eq!((read(line), is_dump_line(line)), (Ok(Vec::new()), false), "{line}");
    }
    assert!(!is_dump_line(".long 0xbf810000") && !is_dump_line("0x7000 <+0>:\t00 00 81 bf\ts_endpgm"));
    assert_eq!((short_number("0xC07f"), short_number("0x1c07f")), (Some(0xc07f), None));
}

#[test]
fn a_long_line_takes_linear_time() {
    let text = format!("uint32_t code[] = {{ {} }};", "0xbf800001, /* nop */ ".repeat(200_000));
    assert_eq!(bytes(&text).len(), 800_000);
}

#[test]
fn damage_never_panics() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut texts: Vec<_> =
        dumps(b"\x01\0\x80\xbf AB|\x01\0\x80\xbf....ab").into_iter().map(|(_, text)| text).collect();
    let sources = ["uint8_t a[] = {{1, 0x2}, /* c */\n3};", r"a = b'\x01\n' # c", "0x10 <a>: 0x01 0x02", "a: .quad -1"];
    texts.extend(sources.repeat(20).into_iter().map(String::from));
    for _ in 0..20_000 {
        let mut text: Vec<char> = random.choice(&texts).unwrap().chars().collect();
        for _ in 0..random.usize(1..5) {
            let start = random.usize(..=text.len());
            let junk = random.choice("-*|:;,.=/\\'\"{}<>`# \n[]01fxé".chars().collect::<Vec<_>>());
            text.splice(start..text.len().min(start + random.usize(..4)), junk);
        }
        let text = String::from_iter(text);
        let (mut reader, mut chunks) = (DumpReader::default(), Vec::new());
        for line in text.lines() {
            is_dump_line(line);
            reader.line(line, &mut chunks).ok();
        }
        while reader.finish(&mut chunks).is_err() {}
        assert!(chunks.iter().all(|chunk| !chunk.bytes.is_empty()));
    }
}
