//! Text for where a client shows no Markdown: in the hovers of some, and in the diagnostics of all.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Turns the backticks around code into quotation marks. If they do not pair up, one is the user's own, and all stay.
pub(super) fn with_quotes(message: String) -> String {
    if !message.matches('`').count().is_multiple_of(2) {
        return message;
    }
    message
        .split('`')
        .zip(["", "‘"].into_iter().chain(["’", "‘"].into_iter().cycle()))
        .flat_map(|(part, mark)| [mark, part])
        .collect()
}

pub(super) fn from_markdown(markdown: &str) -> String {
    let mut text = String::new();
    let mut depth = 0;
    let end_line = |text: &mut String| text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => text += &words,
            Event::Start(Tag::List(_)) => depth += 1,
            Event::Start(Tag::Item) => {
                end_line(&mut text);
                text.extend([&"  ".repeat(depth - 1), "- "]);
            }
            Event::Start(Tag::TableCell) if !text.is_empty() && !text.ends_with('\n') => text += " | ",
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableHead | TagEnd::TableRow) => text.push('\n'),
            Event::End(
                tag @ (TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table | TagEnd::List(_)),
            ) => {
                depth -= usize::from(matches!(tag, TagEnd::List(_)));
                end_line(&mut text);
                text.extend((depth == 0).then_some('\n'));
            }
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_stay_and_the_markup_goes() {
        let markdown = "**Loop** `a*b*`\n\n- one\n  - two\n\n---\n\n| set | peak |\n|---|---|\n| `x\\|y` | 3 |";
        assert_eq!(from_markdown(markdown), "Loop a*b*\n\n- one\n  - two\n\nset | peak\nx|y | 3");
    }
}
