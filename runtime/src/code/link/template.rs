//! The syntax of a function's text: CUDA C with markers of the form `«head¦argument¦argument»`.
//!
//! A head is a word and its parameters, separated by spaces; `markers` says what each word means.
//! Arguments are text again. Nothing that a user wrote can hold these three characters: names are
//! escaped to ASCII, and strings travel as fills.

pub enum Piece<'a> {
    Text(&'a str),
    Marker { head: &'a str, arguments: Vec<Vec<Piece<'a>>> },
}

pub fn parse(mut text: &str) -> Vec<Piece<'_>> {
    pieces(&mut text)
}

/// Reads up to the end of the text or of the current argument.
fn pieces<'a>(rest: &mut &'a str) -> Vec<Piece<'a>> {
    let mut found = Vec::new();
    loop {
        found.push(Piece::Text(plain(rest)));
        if !skip(rest, '«') {
            return found;
        }
        let head = plain(rest);
        let mut arguments = Vec::new();
        while skip(rest, '¦') {
            arguments.push(pieces(rest));
        }
        skip(rest, '»');
        found.push(Piece::Marker { head, arguments });
    }
}

fn plain<'a>(rest: &mut &'a str) -> &'a str {
    let (text, after) = rest.split_at(rest.find(['«', '¦', '»']).unwrap_or(rest.len()));
    *rest = after;
    text
}

fn skip(rest: &mut &str, delimiter: char) -> bool {
    rest.strip_prefix(delimiter).map(|after| *rest = after).is_some()
}
