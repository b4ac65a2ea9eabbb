use crate::{
    args,
    output::{self, PlainResults, Results},
    runtimes::native,
    status::Status,
};
use anyhow::Result;
use lanebench_model::{Description, ExperimentInfo};
use lanebench_report::document::{Cell, Column, Document, Part, Table};

pub fn run(args: &args::FormatOptions) -> Result<Status> {
    let mut description = native::load_built_in().module.description().clone();
    description.experiments.retain(|info| !info.hidden);
    let records = Table {
        rows: create_rows(&description, " "),
        ..Table::with_header("experiment,summary,default_sizes,size_range,variants")
    };
    let (document, json) = (create_document(&description), output::to_json(&description));
    PlainResults { document, records, json }.print(args.format).map(|()| Status::Success)
}

fn create_rows(description: &Description, separator: &str) -> Vec<Vec<Cell>> {
    let create_row = |info: &ExperimentInfo| {
        let sizes: Vec<_> = info.default_sizes.iter().map(ToString::to_string).collect();
        let fields = [
            info.name.clone(),
            info.summary.clone(),
            sizes.join(separator),
            info.sizes.to_string(),
            info.variants.join(separator),
        ];
        fields.map(Cell::from).to_vec()
    };
    description.experiments.iter().map(create_row).collect()
}

fn create_document(description: &Description) -> Document {
    let columns =
        [("Experiment", 0), ("Job", 1), ("Default sizes", 2), ("Size range", 4), ("Variants", 3)]
            .map(|(title, rank)| Column::text(title).dispensable(rank));
    let table = Table { columns: columns.into(), rows: create_rows(description, ", ") };
    let targets: Vec<_> = description.targets.iter().map(|target| target.name()).collect();
    let footer = vec![
        format!("Targets here: {}; with --browser also wasm and wasm-simd128.", targets.join(", ")),
        "A narrow terminal shows fewer columns; --format markdown has them all.".to_owned(),
    ];
    Document(vec![Part::Table(table), Part::Lines(footer)])
}
