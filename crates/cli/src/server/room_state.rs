//! A class's predictions and results, as the presenter's server holds them.

use super::room_file::PersistedRoom;
use lanebench_model::{ReadError, Run, link};
use lanebench_site::room::{JoinResponse, Overview, Presenting, Submission, Topic};
use std::collections::BTreeMap;

const MAX_DEVICES: usize = 200;
/// One experiment's results are under 2 KB.
pub const MAX_SUBMISSION_BYTES: usize = 8 << 10;
/// Bounds a submission's results after unpacking.
const MAX_CASES: usize = 400;
const MAX_DEVICE_ID_BYTES: usize = 64;
const MAX_CHOICES: u8 = 8;
/// Token bucket: a device may send this many requests at once, and `TOKENS_PER_SECOND` after that.
const MAX_TOKENS: f64 = 20.0;
const TOKENS_PER_SECOND: f64 = 2.0;
/// In a full room, a device with no votes or results is evicted after this many idle seconds.
const IDLE_TIMEOUT_SECONDS: f64 = 60.0;
/// The leading tab keeps its lease for this long. A hidden tab may poll only once a minute.
const LEASE_SECONDS: f64 = 120.0;
/// The shorter lease after a restart, when the previous leader may have closed.
const RESTART_LEASE_SECONDS: f64 = 10.0;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SubmitError {
    #[error("the code is wrong. Scan or type the one on the presenter's screen")]
    WrongCode,
    #[error("it is full, at {MAX_DEVICES} devices")]
    Full,
    #[error("this device is sending too often")]
    RateLimited,
    #[error("device ID has {length} bytes; the maximum is {MAX_DEVICE_ID_BYTES}")]
    DeviceIdTooLong { length: usize },
    #[error("prediction index {index} is out of range (choice count = {MAX_CHOICES})")]
    InvalidPrediction { index: u8 },
    #[error(transparent)]
    InvalidResults(#[from] ReadError),
    #[error(
        "the results have {run_count} runs, {runtime_count} runtimes and {case_count} cases; expected one run of one runtime with at most {MAX_CASES} cases"
    )]
    TooManyResults { run_count: usize, runtime_count: usize, case_count: usize },
}

struct Device {
    number: usize,
    tokens: f64,
    last_seen: f64,
    predictions: BTreeMap<String, u8>,
    results: BTreeMap<String, String>,
}

pub struct Room {
    pub persisted: PersistedRoom,
    launch: u32,
    /// The URL at which devices join.
    pub address: String,
    /// The only topics that are accepted, which bounds the memory for each device.
    topics: Vec<Topic>,
    lease_expiry: f64,
    devices: BTreeMap<String, Device>,
    join_count: usize,
}

impl Room {
    /// `site` is where the other devices reach the page.
    pub fn new(site: &str, persisted: PersistedRoom, launch: u32, topics: Vec<Topic>) -> Self {
        let address = format!("{site}#/?room={}", persisted.code);
        Self {
            persisted,
            launch,
            address,
            topics,
            lease_expiry: RESTART_LEASE_SECONDS,
            devices: BTreeMap::new(),
            join_count: 0,
        }
    }

    /// `now` is in seconds.
    pub fn submit(
        &mut self,
        submission: Submission,
        now: f64,
    ) -> Result<JoinResponse, SubmitError> {
        let Submission { code, device, topic, round, prediction, results } = submission;
        if !code.eq_ignore_ascii_case(&self.persisted.code) {
            return Err(SubmitError::WrongCode);
        }
        if device.len() > MAX_DEVICE_ID_BYTES {
            return Err(SubmitError::DeviceIdTooLong { length: device.len() });
        }
        if let Some(index @ MAX_CHOICES..) = prediction {
            return Err(SubmitError::InvalidPrediction { index });
        }
        if !self.devices.contains_key(&device) {
            if self.devices.len() == MAX_DEVICES {
                self.devices.retain(|_, device| {
                    now - device.last_seen < IDLE_TIMEOUT_SECONDS
                        || !device.results.is_empty()
                        || !device.predictions.is_empty()
                });
            }
            if self.devices.len() == MAX_DEVICES {
                return Err(SubmitError::Full);
            }
            self.join_count += 1;
        }
        let new_device = Device {
            number: self.join_count,
            tokens: MAX_TOKENS,
            last_seen: now,
            predictions: BTreeMap::new(),
            results: BTreeMap::new(),
        };
        let device = self.devices.entry(device).or_insert(new_device);
        device.tokens =
            (device.tokens + TOKENS_PER_SECOND * (now - device.last_seen)).min(MAX_TOKENS);
        device.last_seen = now;
        if device.tokens < 1.0 {
            return Err(SubmitError::RateLimited);
        }
        device.tokens -= 1.0;

        // Submissions from before the lesson was cleared are ignored.
        let is_current = self.topics.contains(&topic)
            && round == self.persisted.rounds.get(&topic.lesson).copied().unwrap_or(0);
        if let Some(results) = results.filter(|_| is_current) {
            let runs = link::unpack_within(&results, &mut (16 * MAX_SUBMISSION_BYTES))?;
            let runtime_count = runs.iter().map(|run| run.runtimes.len()).sum();
            let (run_count, case_count) = (runs.len(), runs.iter().flat_map(Run::cases).count());
            if run_count != 1 || runtime_count != 1 || case_count > MAX_CASES {
                return Err(SubmitError::TooManyResults { run_count, runtime_count, case_count });
            }
            device.results.insert(topic.experiment.clone(), results);
        }
        if let Some(choice) = prediction.filter(|_| is_current) {
            device.predictions.insert(topic.lesson, choice);
        }
        let PersistedRoom { leader, rounds, .. } = self.persisted.clone();
        Ok(JoinResponse { leading: leader.map(|(_, topic)| topic), rounds, launch: self.launch })
    }

    /// The first tab to present becomes the leader, until another takes over or its lease expires.
    pub fn present(
        &mut self,
        Presenting { tab, topic, takes_over }: Presenting,
        now: f64,
    ) -> Overview {
        let leader = self.persisted.leader.as_ref().map(|(leader, _)| leader);
        let is_leader = leader == Some(&tab);
        let may_lead = is_leader || takes_over || leader.is_none() || now > self.lease_expiry;
        if is_leader || may_lead && topic.is_some() {
            self.lease_expiry = now + LEASE_SECONDS;
        }
        if let Some(topic) = topic.clone().filter(|_| may_lead) {
            self.persisted.leader = Some((tab, topic));
        }
        self.create_overview(&topic.unwrap_or_default(), !may_lead)
    }

    fn create_overview(&self, topic: &Topic, is_led_elsewhere: bool) -> Overview {
        let mut tally = vec![0; MAX_CHOICES.into()];
        self.devices
            .values()
            .filter_map(|device| device.predictions.get(&topic.lesson))
            .for_each(|&choice| tally[usize::from(choice)] += 1);
        let results = self.devices.values().filter_map(|device| {
            Some((device.get_name(), device.results.get(&topic.experiment)?.clone()))
        });
        Overview {
            address: self.address.clone(),
            code: self.persisted.code.clone(),
            is_led_elsewhere,
            devices: self.devices.len(),
            tally,
            results: results.collect(),
        }
    }

    /// A run for each device that has sent results.
    pub fn collect_runs(&self) -> Vec<Run> {
        let run = |device: &Device| {
            let parts =
                device.results.values().filter_map(|results| link::unpack(results).ok()?.pop());
            let mut merged = parts.reduce(|mut merged, mut part| {
                merged.runtimes[0].groups.append(&mut part.runtimes[0].groups);
                merged.runtimes[0].baseline_tier |= part.runtimes[0].baseline_tier;
                merged
            })?;
            merged.label = device.get_name();
            Some(merged)
        };
        self.devices.values().filter_map(run).collect()
    }

    /// Starts a new round of `lesson`, or with `None` of every lesson. `None` also removes the
    /// devices; those still connected rejoin automatically.
    pub fn clear(&mut self, lesson: Option<&str>) {
        for topic in
            self.topics.iter().filter(|topic| lesson.is_none_or(|lesson| topic.lesson == lesson))
        {
            // Starting from the random `launch` keeps round numbers distinct between classes.
            let round =
                self.persisted.rounds.entry(topic.lesson.clone()).or_insert(self.launch / 2);
            *round = round.wrapping_add(1);
            for device in self.devices.values_mut() {
                device.predictions.remove(&topic.lesson);
                device.results.remove(&topic.experiment);
            }
        }
        if lesson.is_none() {
            self.devices.clear();
            self.join_count = 0;
        }
    }
}

impl Device {
    fn get_name(&self) -> String {
        format!("Device {}", self.number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_topic() -> Topic {
        Topic { lesson: "sum".into(), experiment: "sum".into() }
    }

    fn create_room() -> Room {
        Room::new(
            "",
            PersistedRoom { code: "code".into(), ..PersistedRoom::default() },
            7,
            vec![create_topic()],
        )
    }

    #[test]
    fn a_vote_from_before_a_clear_is_ignored_even_after_a_restart() {
        let mut room = create_room();
        room.submit(create_vote(1, Some(0)), 0.0).unwrap();
        room.clear(Some("sum"));
        for mut room in [Room::new("", room.persisted.clone(), 8, vec![create_topic()]), room] {
            let round = room.submit(create_vote(1, Some(0)), 0.0).unwrap().rounds["sum"];
            room.submit(Submission { round, ..create_vote(2, Some(1)) }, 0.0).unwrap();
            assert_eq!(room.create_overview(&create_topic(), false).tally[..2], [0, 1]);
        }
    }

    #[test]
    fn a_second_tab_leads_only_after_a_takeover_or_lease_expiry() {
        let mut room = create_room();
        let mut is_leader = |tab: &str, takes_over, now| {
            let presenting =
                Presenting { tab: tab.into(), topic: Some(create_topic()), takes_over };
            !room.present(presenting, now).is_led_elsewhere
        };
        assert!(is_leader("first", false, 0.0) && !is_leader("second", false, 60.0));
        assert!(is_leader("second", true, 61.0) && !is_leader("first", false, 62.0));
        assert!(is_leader("first", false, 200.0));
    }

    fn create_vote(device: usize, choice: Option<u8>) -> Submission {
        Submission {
            code: "CODE".into(),
            device: device.to_string(),
            topic: create_topic(),
            round: 0,
            prediction: choice,
            results: None,
        }
    }

    #[test]
    fn it_holds_200_devices_and_each_has_one_vote() {
        let mut room = create_room();
        for device in (0..200).chain(0..50) {
            room.submit(create_vote(device, Some((device % 2) as u8)), 0.0).unwrap();
        }
        assert_eq!(room.submit(create_vote(200, None), 999.0), Err(SubmitError::Full));
        assert_eq!(room.create_overview(&create_topic(), false).tally[..3], [100, 100, 0]);
        room.clear(None);
        assert_eq!(
            (
                room.submit(create_vote(200, None), 0.0).is_ok(),
                room.create_overview(&create_topic(), false).devices
            ),
            (true, 1)
        );
    }

    #[test]
    fn a_wrong_code_excess_requests_and_malformed_results_are_rejected() {
        let mut room = create_room();
        assert_eq!(
            room.submit(Submission { code: "other".into(), ..create_vote(1, None) }, 0.0),
            Err(SubmitError::WrongCode)
        );
        assert_eq!((0..100).filter(|_| room.submit(create_vote(1, None), 0.0).is_ok()).count(), 20);
        assert!(matches!(
            room.submit(Submission { results: Some("1.AAAA".into()), ..create_vote(1, None) }, 1.0),
            Err(SubmitError::InvalidResults(_))
        ));
        assert!(room.submit(create_vote(1, None), 1.0).is_ok());
    }
}
