//! The table in brief, as Markdown.

use crate::table::{Line, SORTS, Table, geometric_mean};
use crate::workloads;

pub fn markdown(table: &Table) -> String {
    let mut text = vec![format!("{}. A ratio is the peer's time over ours.\n", table.setting)];
    let applications = table.ratios(workloads::CASE);
    if !applications.is_empty() {
        let (count, mean) = (applications.len(), geometric_mean(&applications));
        text.push(format!("The {count} workloads have a geometric mean of {mean:.2}.\n"));
    }
    text.push("| Sort | Uniform keys | Ours | Peer | Ratio | Geometric mean | Worst cell |".into());
    text.push("|---|---|---|---|---|---|---|".into());
    text.extend(SORTS.iter().filter_map(|&sort| headline(table, sort)));

    text.push("\n| Case | Shape | Input | Ours | Peer | Its time | Ratio |".to_owned());
    text.push("|---|---|---|---|---|---|---|".to_owned());
    let others = table.lines.iter().filter(|line| SORTS.iter().all(|sort| sort.0 != line.case));
    text.extend(others.filter_map(|line| {
        let (Line { case, input, ms, .. }, (peer, peer_ms)) = (line, line.peer.as_ref()?);
        let (size, ratio) = (line.size(), peer_ms / ms);
        Some(format!(
            "| {case} | {size} | {input} | {ms:.3} ms | {peer} | {peer_ms:.3} ms | {ratio:.2} |"
        ))
    }));

    let compared = table.lines.iter().filter_map(|line| Some((line, line.ratio()?)));
    let lost: Vec<_> = compared.clone().filter(|&(_, ratio)| ratio < 1.0).collect();
    text.push(format!("\nThe peer is faster in {} of {} cells.", lost.len(), compared.count()));
    if !lost.is_empty() {
        text.push(
            "\n| Case | Shape | Inputs on which the peer is faster |\n|---|---|---|".to_owned(),
        );
    }
    for group in lost.chunk_by(|(a, _), (b, _)| (&a.case, &a.shape) == (&b.case, &b.shape)) {
        let inputs = group.iter().map(|(line, ratio)| format!("{} {}", line.input, shown(*ratio)));
        let (first, inputs) = (group[0].0, Vec::from_iter(inputs).join(", "));
        text.push(format!("| {} | {} | {inputs} |", first.case, first.size()));
    }
    text.join("\n")
}

fn headline(table: &Table, (case, title, len): (&str, &str, usize)) -> Option<String> {
    let ratios = table.ratios(case);
    let (worst, least) = ratios.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let uniform = ratios.iter().find(|(line, _)| line.shape == [len] && line.input == "uniform");
    let uniform = uniform.map_or("- | - | - | -".to_owned(), |(line, ratio)| {
        format!("{} | {:.2} ms | {:.2} ms | {ratio:.2}", line.size(), line.ms, line.ms * ratio)
    });
    let (mean, least, size) = (geometric_mean(&ratios), shown(*least), worst.size());
    Some(format!("| {title} | {uniform} | {mean:.2} | {least} ({size}, {}) |", worst.input))
}

/// A loss is never rounded to a draw.
fn shown(ratio: f64) -> String {
    format!("{:.2}", if ratio < 1.0 { ratio.min(0.99) } else { ratio })
}
