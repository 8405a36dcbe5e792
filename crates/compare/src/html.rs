//! A page that shows where the errors lie. It has no script, and loads nothing.

use std::collections::BTreeMap;

use crate::text::COLUMNS;
use crate::{Comparison, counted};

const MOST_COLUMNS: usize = 192;
const MOST_ROWS: usize = 96;

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem;color:#1b1f24}\
h2{border-left:.4rem solid #1a7f37;padding-left:.6rem}h2.failed{border-color:#c62828}\
dt{font-weight:600;float:left;width:9rem}dd{margin-left:9rem}\
svg{width:100%;background:#dde7f0;shape-rendering:crispEdges}svg rect{fill:#c62828}svg rect.unused{fill:#fff}\
figure{margin:1rem 0}figcaption{color:#57606a}\
table{border-collapse:collapse;font-variant-numeric:tabular-nums}td,th{padding:.2rem .8rem;text-align:right}\
th{border-bottom:1px solid #8c959f}";

/// Text for HTML or XML, which has no way to hold control characters.
pub fn escape_markup(text: &str) -> String {
    let text = text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// One section for each named comparison.
pub fn html_page(title: &str, comparisons: &[(&str, &Comparison)]) -> String {
    let title = escape_markup(title);
    let sections: String = comparisons.iter().map(|(name, comparison)| section(name, comparison)).collect();
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width\"><title>{title}</title><style>{STYLE}</style></head>\n\
         <body><h1>{title}</h1>\n{sections}</body></html>\n"
    )
}

fn section(name: &str, comparison: &Comparison) -> String {
    let class = if comparison.passed { "passed" } else { "failed" };
    let details = comparison.details();
    let details: String =
        details.iter().map(|(label, text)| format!("<dt>{label}</dt><dd>{}</dd>", escape_markup(text))).collect();
    let head = format!(
        "<h2 class=\"{class}\">{}</h2><p>{}</p><dl>{details}</dl>\n",
        escape_markup(name),
        comparison.verdict()
    );
    let row = |tag: &str, cells: &[String]| {
        format!("<tr>{}</tr>\n", cells.iter().map(|cell| format!("<{tag}>{cell}</{tag}>")).collect::<String>())
    };
    let rows: String = comparison.worst.iter().map(|difference| row("td", &difference.cells())).collect();
    let table = format!("<h3>Worst elements</h3><table>{}{rows}</table>\n", row("th", &COLUMNS.map(String::from)));
    head + &picture(comparison) + if rows.is_empty() { "" } else { &table }
}

/// The tensor as rows of its last axis, or a flat one folded. A cell stands for a block of elements.
fn picture(comparison: &Comparison) -> String {
    let count = comparison.shape.elements().max(1);
    let last_axis = comparison.shape.last().copied().filter(|&width| width > 1 && width < count);
    let width = last_axis.unwrap_or((count.isqrt() * 2).next_power_of_two().min(count));
    let height = count.div_ceil(width);
    let (across, down) = (width.div_ceil(MOST_COLUMNS), height.div_ceil(MOST_ROWS));
    let (columns, rows) = (width.div_ceil(across), height.div_ceil(down));

    let mut cells = BTreeMap::new();
    for &index in &comparison.wrong {
        cells.entry((index / width / down, index % width / across)).or_insert((index, 0)).1 += 1;
    }
    let mut marks: String = cells
        .into_iter()
        .map(|((y, x), (first, wrong))| {
            // Even one wrong element in a large block has to show.
            let opacity = 0.45 + 0.55 * f64::from(wrong) / (across * down) as f64;
            format!(
                "<rect x=\"{x}\" y=\"{y}\" width=\"1\" height=\"1\" opacity=\"{opacity:.2}\">\
                 <title>{wrong} wrong, the first at {}</title></rect>\n",
                comparison.shape.coordinates(first)
            )
        })
        .collect();
    if down == 1 && !count.is_multiple_of(width) {
        let end = (count % width).div_ceil(across);
        marks += &format!("<rect class=\"unused\" x=\"{end}\" y=\"{}\" width=\"{columns}\" height=\"1\"/>", rows - 1);
    }
    format!(
        "<figure><svg viewBox=\"0 0 {columns} {rows}\" height=\"{}\" preserveAspectRatio=\"none\" role=\"img\" \
         aria-label=\"where the wrong elements lie\">\n{marks}</svg><figcaption>{} of {}. A cell is {down} by {across} \
         elements, and red if any is wrong; point at it for an index.</figcaption></figure>\n",
        (rows * 24).min(480),
        counted(height, "row"),
        counted(width, "element"),
    )
}

#[cfg(test)]
mod tests {
    use asctwin_arch::DType;

    use super::*;
    use crate::{Overrides, Shape, Tensor};

    #[test]
    fn the_picture_marks_the_wrong_cell_and_names_stay_text() {
        let of = |wrong| Tensor::from_fn(DType::I32, Shape(vec![4, 6]), |index| f64::from(index == wrong));
        let comparison = Comparison::new(&of(15), &of(99), Overrides::default(), None).unwrap();
        let page = html_page("<script>", &[("a&b", &comparison)]);
        assert_eq!(page.matches("<rect").count(), 1);
        assert!(page.contains("<rect x=\"3\" y=\"2\"") && page.contains("a&amp;b") && !page.contains("<script>"));
    }
}
