//! The commands of a CMake file, and the blocks that they form.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};

use crate::options::shown;

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    None,
    Quotes,
    Brackets,
}

/// As it is written, but for what encloses it.
#[derive(Clone)]
pub struct Argument {
    pub text: String,
    pub quoting: Quoting,
}

#[derive(Clone)]
pub struct Invocation {
    /// In lower case.
    pub name: String,
    pub arguments: Vec<Argument>,
    pub file: Rc<Path>,
    pub line: usize,
}

impl Invocation {
    pub fn origin(&self) -> String {
        format!("{}:{}", shown(&self.file), self.line)
    }
}

/// Takes `[==[...]==]` off the front.
fn bracketed<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (equals, inside) = rest.strip_prefix('[')?.split_once('[').filter(|(it, _)| it.bytes().all(|it| it == b'='))?;
    let (inside, after) = inside.split_once(&format!("]{equals}]"))?;
    *rest = after;
    Some(inside)
}

fn skip_blanks(rest: &mut &str) {
    *rest = rest.trim_start();
    while let Some(mut comment) = rest.strip_prefix('#') {
        if bracketed(&mut comment).is_none() {
            comment = comment.split_once('\n').unwrap_or_default().1;
        }
        *rest = comment.trim_start();
    }
}

/// `None` at the end of the file. Quotes inside an unquoted argument, as in `-DNAME="a b"`, are part of it.
fn argument(rest: &mut &str) -> Option<Argument> {
    if let Some(text) = bracketed(rest) {
        return Some(Argument { text: text.to_owned(), quoting: Quoting::Brackets });
    }
    let is_quoted = rest.starts_with('"');
    let (mut letters, mut is_inside) = (rest.char_indices(), false);
    let end = loop {
        match letters.next()? {
            (_, '\\') => drop(letters.next()),
            (at, '"') if is_quoted && at > 0 => break at + 1,
            (_, '"') => is_inside = !is_inside,
            (0, '(' | ')') => break 1,
            (at, letter) if !is_inside && (letter.is_whitespace() || "()#".contains(letter)) => break at,
            _ => {}
        }
    };
    let (text, quoting) = if is_quoted { (&rest[1..end - 1], Quoting::Quotes) } else { (&rest[..end], Quoting::None) };
    *rest = &rest[end..];
    Some(Argument { text: text.to_owned(), quoting })
}

fn invocation(rest: &mut &str) -> Option<(String, Vec<Argument>)> {
    let (name, after) = rest.split_once('(')?;
    let name = Some(name.trim_end()).filter(|name| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_'))?;
    *rest = after;
    let (mut arguments, mut depth) = (Vec::new(), 0);
    loop {
        skip_blanks(rest);
        let next = argument(rest)?;
        match (next.quoting, next.text.as_str()) {
            (Quoting::None, ")") if depth == 0 => return Some((name.to_ascii_lowercase(), arguments)),
            (Quoting::None, ")") => depth -= 1,
            (Quoting::None, "(") => depth += 1,
            _ => {}
        }
        arguments.push(next);
    }
}

pub fn parse(path: &Path) -> Result<Vec<Invocation>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(!bytes.contains(&0), "{} is UTF-16 or binary, which CMake refuses too; save it as UTF-8", shown(path));
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    let (mut rest, file, mut invocations) = (text.trim_start_matches('\u{feff}'), Rc::<Path>::from(path), Vec::new());
    let (mut line, mut counted) = (1, 0);
    loop {
        skip_blanks(&mut rest);
        if rest.is_empty() {
            return Ok(invocations);
        }
        line += text[counted..text.len() - rest.len()].matches('\n').count();
        counted = text.len() - rest.len();
        let Some((name, arguments)) = invocation(&mut rest) else {
            bail!("{}:{line}: this is no CMake command, or a quote or a bracket is not closed", shown(path))
        };
        invocations.push(Invocation { name, arguments, file: file.clone(), line });
    }
}

/// A head, such as an `elseif`, and the commands under it.
pub type Branch<'a> = (&'a Invocation, &'a [Invocation]);

/// The branches of the block that the first command opens, if it opens one, and what comes after it.
pub fn block(commands: &[Invocation]) -> Result<(Vec<Branch<'_>>, &[Invocation])> {
    let opening = &commands[0].name;
    if !["if", "foreach", "while", "function", "macro"].contains(&opening.as_str()) {
        return Ok((Vec::new(), &commands[1..]));
    }
    let (mut branches, mut head, mut depth) = (Vec::new(), 0, 0);
    for (at, Invocation { name, .. }) in commands.iter().enumerate().skip(1) {
        let closes = name.strip_prefix("end") == Some(opening);
        if depth == 0 && (closes || opening == "if" && name.starts_with("else")) {
            branches.push((&commands[head], &commands[head + 1..at]));
            head = at;
            if closes {
                return Ok((branches, &commands[at + 1..]));
            }
        }
        depth += i32::from(name == opening) - i32::from(closes);
    }
    bail!("{}: this `{opening}` has no `end{opening}`", commands[0].origin())
}
