//! Puts runs in the order in which they were recorded, and says where that could not be done.

use super::Entries;
use lanebench_model::CompactSort;

impl Entries {
    fn times(&self) -> impl Iterator<Item = &String> {
        self.entries.iter().map(|entry| &entry.recorded).filter(|time| !time.is_empty())
    }

    /// Equal times keep their order, and a run with none stays after the one given before it.
    /// Returns what the reader must be told of the order.
    #[must_use]
    pub fn sort_by_time(&mut self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.times().is_sorted() {
            notes.push("The runs are taken in the order in which they were recorded.".to_owned());
        }
        let mut last = String::new();
        let dated = self.entries.drain(..).map(|entry| {
            if !entry.recorded.is_empty() {
                last.clone_from(&entry.recorded);
            }
            (last.clone(), entry)
        });
        let mut dated = Vec::from_iter(dated);
        dated.order_by(|a, b| a.0.cmp(&b.0));
        self.entries = dated.into_iter().map(|(_, entry)| entry).collect();

        let times: Vec<_> = self.times().collect();
        let ties = times.chunk_by(|a, b| a == b).map(<[_]>::len).filter(|&runs| runs > 1);
        let (tied, all) = (ties.sum::<usize>(), self.entries.len());
        if tied > 0 {
            notes.push(format!(
                "{tied} runs share their time with another, and keep the order given among themselves."
            ));
        }
        match all - times.len() {
            0 => {}
            undated if undated == all => {
                notes.push("No run has a time, so they are taken in the order given.".to_owned());
            }
            undated => notes.push(format!(
                "No time is recorded for {undated} of the runs, so each stays after the run given before it."
            )),
        }
        notes
    }
}
