//! Finds the tables in a CSV file, a Markdown report, a console log or a paste.

use super::{
    assemble::assemble,
    benchmark::{Batch, Benchmark, UNNAMED, short_runtime, unquoted},
    claim::{Claim, parse_ratio},
    jobs,
    rows::{Header, is_time_column},
    times,
};
use itertools::Itertools;
use lanebench_model::{MAX_CASES, Machine, ReadError, Run, Summary, Time};

/// Far longer than any table's, and short enough that looking for columns in one stays quick.
const LONGEST_LINE: usize = 1 << 14;

/// What the lines above a table have said.
#[derive(Clone, Default)]
struct Heading {
    machine: Machine,
    host: String,
    class: Option<String>,
}

struct Table {
    heading: Heading,
    header: Header,
    rows: Vec<Row>,
    /// The blank rows so far.
    block: usize,
}

struct Row {
    line: usize,
    block: usize,
    cells: Vec<String>,
}

pub fn from_tables(text: &str) -> Result<Run, ReadError> {
    let (mut heading, mut tables, mut open, mut rows) =
        (Heading::default(), Vec::<Table>::new(), false, 0);
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    for (line, number) in lines.filter(|(line, _)| line.len() <= LONGEST_LINE) {
        let line = &anstream::adapter::strip_str(line).to_string();
        if let Some(table) = tables.last_mut().filter(|table| table.header.is_blank_row(line)) {
            table.block += 1;
        } else if line.trim().is_empty() {
            continue;
        } else if let Some(header) = Header::of(line) {
            tables.push(Table { heading: heading.clone(), header, rows: Vec::new(), block: 0 });
            open = true;
        } else if line.starts_with("//") || heading.read(line.replace('\u{a0}', " ").trim()) {
            open = false;
        } else if let Some(table) = tables.last_mut().filter(|_| open) {
            let cells = table.header.row(line).map_err(|error| error.into_read_error(number))?;
            rows += usize::from(cells.is_some());
            table.rows.extend(cells.map(|cells| Row { line: number, block: table.block, cells }));
        }
        if rows + tables.len() > MAX_CASES {
            return Err(ReadError::TooManyCases);
        }
    }
    if rows == 0 {
        return Err(if tables.is_empty() {
            ReadError::Unknown
        } else {
            ReadError::Damaged("its table has no rows".to_owned())
        });
    }
    tables.retain(|table| !table.rows.is_empty());
    // Tables from several machines must not pass for one machine's.
    let shared = tables.iter().map(|table| &table.heading.machine).all_equal_value().ok();
    let read_batch = |table: &Table| {
        let machine = shared.is_none().then(|| table.heading.machine.to_string());
        Ok(Batch { machine, ..table.batch()? })
    };
    let several = Machine { cpu: "several machines".to_owned(), ..Machine::default() };
    let batches = tables.iter().map(read_batch).collect::<Result<_, ReadError>>()?;
    assemble(shared.cloned().unwrap_or(several), batches)
}

impl Heading {
    /// Returns whether the line was one of BenchmarkDotNet's headings.
    fn read(&mut self, line: &str) -> bool {
        let setting = |name: &str| {
            line.split_once(name)
                .and_then(|(_, rest)| rest.split("  ").next())
                .map(|value| value.trim().to_owned())
        };
        if line.starts_with("BenchmarkDotNet") || line.starts_with("OS=") {
            self.machine.os = setting("OS=").or(setting(", ")).unwrap_or_default();
        } else if let Some(rest) = line.strip_prefix("Processor=") {
            self.machine.cpu = rest.split(", ").next().unwrap_or_default().to_owned();
        } else if let Some((cpu, cores)) =
            line.split_once(", ").filter(|_| line.contains(" logical") && line.contains(" CPU"))
        {
            self.machine.cpu = cpu.to_owned();
            self.machine.cores = cores
                .split(" logical")
                .next()
                .and_then(|before| before.rsplit(' ').next()?.parse().ok());
        } else if let Some((_, host)) = line.split_once(": ").filter(|_| line.starts_with("[Host]"))
        {
            self.host = short_runtime(host);
        } else if line.starts_with("Job=")
            || line.starts_with("Type=")
            || line.starts_with("Runtime=")
        {
            self.class = setting("Type=").or(self.class.take());
            self.host = setting("Runtime=").unwrap_or(self.host.clone());
        } else {
            return line.starts_with("Benchmarks with issues");
        }
        true
    }
}

impl Table {
    fn batch(&self) -> Result<Batch, ReadError> {
        let Header { keys, first_time, .. } = &self.header;
        // Parameters are on the method's side of the times, wherever a spreadsheet has put it.
        let method = keys.iter().position(|key| key == "method");
        let names_last = method > Some(*first_time);
        let is_parameter = |index: usize| match names_last {
            true => index > *first_time && !is_time_column(&keys[index]),
            false => index < *first_time,
        };
        let column = |key: &str| (0..keys.len()).find(|&at| keys[at] == key && !is_parameter(at));
        let columns = ["mean", "error", "stddev", "median"].map(column);
        let (ratio, baseline) = (column("ratio").or(column("scaled")), column("baseline"));
        let (alloc_ratio, ratio_sd) =
            (column("allocratio"), column("ratiosd").or(column("scaledsd")));
        let cells = self.rows.iter().flat_map(|Row { cells, .. }| {
            columns.iter().flatten().filter_map(|&column| cells.get(column))
        });
        let culture = times::culture(cells.map(|cell| times::split(cell).0));

        let benchmark = |Row { line, block, cells }: &Row| {
            let cell =
                |column: Option<usize>| column.and_then(|at| cells.get(at)).map_or("", |cell| cell);
            let [mean, error, stddev, median] = columns.map(|column| {
                let unit = column.and_then(|index| self.header.units[index]);
                let nanos = times::parse(cell(column), unit, culture);
                nanos
                    .map(|nanos| nanos.map(Time::nanos))
                    .map_err(|error| error.into_read_error(*line))
            });
            let (mean, error, stddev, median) = (mean?, error?, stddev?, median?);
            let summary = Summary { mean, error, stddev, median, ..Summary::default() };
            let mut claim = Claim::new(cell(ratio), cell(baseline));
            claim.block = *block;
            claim.alloc_ratio = parse_ratio(cell(alloc_ratio));
            claim.variation = (stddev.or(error).zip(mean.or(median)))
                .map(|(spread, time)| spread / time)
                .or(parse_ratio(cell(ratio_sd))
                    .zip(claim.ratio)
                    .map(|(spread, ratio)| spread / ratio))
                .filter(|variation| variation.is_finite());
            let mut benchmark = Benchmark {
                class: self.heading.class.clone().unwrap_or_else(|| UNNAMED.to_owned()),
                method: "benchmark".to_owned(),
                parameters: Vec::new(),
                job: Vec::new(),
                summary: mean.or(median).and(Some(summary)),
                category: String::new(),
                claim,
            };
            for (index, ((key, name), value)) in
                self.header.keys.iter().zip(&self.header.names).zip(cells).enumerate()
            {
                match key.as_str() {
                    "method" => benchmark.method = unquoted(value),
                    // With no method, the type is all that names the row.
                    "type" if method.is_none() => benchmark.method.clone_from(value),
                    "type" => benchmark.class.clone_from(value),
                    "categories" => benchmark.category.clone_from(value),
                    "" | "namespace" => {}
                    _ if jobs::is_setting(key) => benchmark.job.push((name.clone(), value.clone())),
                    // A method that does not take a parameter has "?" for it.
                    _ if is_parameter(index) && value != "?" => {
                        benchmark.parameters.push((name.clone(), value.clone()));
                    }
                    _ => {}
                }
            }
            Ok(benchmark)
        };
        let mut benchmarks =
            self.rows.iter().map(benchmark).collect::<Result<Vec<_>, ReadError>>()?;
        // A spreadsheet's row of totals is not a job.
        benchmarks.pop_if(|last| {
            last.method.eq_ignore_ascii_case("total")
                && (last.summary.is_none() || last.job.iter().any(|(_, value)| value.is_empty()))
        });
        let states_baselines =
            ratio.is_some() || benchmarks.iter().any(|row| row.claim.is_baseline == Some(true));
        Ok(Batch { benchmarks, states_baselines, host: self.heading.host.clone(), machine: None })
    }
}
