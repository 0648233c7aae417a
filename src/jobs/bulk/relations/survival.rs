//! Whether a type's fraction goes with survival: a median split with the log-rank test, and Cox regression.

use serde::{Deserialize, Serialize};

use super::{MOST_GROUPS, MakeUp, column, events};
use crate::data::text;
use crate::formats::{SampleColumn, SampleData};
use crate::jobs::report::{Cell, header, p_value};
use crate::jobs::{Column, Report};
use crate::plot::charts::{self, Arm, SurvivalPanel};
use crate::stats::survival::{self, Cox, EVENTS_PER_TERM, Effect, Outcome, Unfit};
use crate::stats::{false_discovery_rates, mean_and_sd, median};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SurvivalColumns {
    pub time: String,
    pub event: String,
    /// The value that means an event. `None` recognises it.
    pub event_value: Option<String>,
    pub covariates: Vec<String>,
}

impl SurvivalColumns {
    pub(super) fn likely(numeric: &[String], groupings: &[Column]) -> Option<Self> {
        let first = |names: Vec<&String>, words: &[&str]| {
            words
                .iter()
                .find_map(|word| names.iter().find(|name| name.to_lowercase().contains(word)).map(|&name| name.clone()))
        };
        let flags = groupings.iter().filter(|column| column.groups.len() <= 2).map(|column| &column.name);
        let event =
            first(flags.collect(), &["death", "dead", "event", "vital", "os_stat", "fustat", "cens", "status"])?;
        let times = numeric.iter().filter(|name| **name != event && !name.to_lowercase().contains("birth"));
        let time = first(times.collect(), &["os_", "os.", "surv", "time", "days", "months", "follow"])?;
        Some(Self { time, event, ..Self::default() })
    }
}

/// A covariate, or one level of it, with a value for each sample. NaN is missing.
type Term = (String, Vec<f64>);

/// A column of text has a term for each level but its commonest.
fn terms_of(column: &SampleColumn, notes: &mut Vec<String>) -> Result<Vec<Term>, String> {
    let (name, cause) = match &column.numbers {
        Ok(numbers) => return Ok(vec![(column.name.clone(), numbers.clone())]),
        Err(cause) => (text::excerpt(&column.name), cause),
    };
    let labels = column.labels(notes).filter(|labels| labels.names().len() <= MOST_GROUPS);
    let labels = labels.ok_or_else(|| format!("{name} has too many values for groups, and {cause}"))?;
    let (levels, sizes) = (labels.names(), labels.sizes());
    let base = (0..levels.len()).rev().max_by_key(|&level| sizes[level]).unwrap_or(0);
    let flags = |level| {
        (0..column.texts.len())
            .map(|sample| labels.code(sample).map_or(f64::NAN, |own| u8::from(own == level).into()))
            .collect()
    };
    let others = (0..levels.len()).filter(|&level| level != base);
    Ok(others.map(|level| (format!("{name}: {} against {}", levels[level], levels[base]), flags(level))).collect())
}

/// The samples that have a time, a status and fractions.
struct Patients {
    samples: Vec<usize>,
    outcomes: Vec<Outcome>,
    covariates: Vec<Term>,
    /// The values that count as an event.
    event_values: String,
}

impl Patients {
    fn read(
        make_up: &MakeUp,
        data: &SampleData,
        asked: &SurvivalColumns,
        notes: &mut Vec<String>,
    ) -> Result<Self, String> {
        let [time, event] = [&asked.time, &asked.event].map(|name| text::excerpt(name));
        let times = column(data, &asked.time)?.numbers.as_ref().map_err(|cause| format!("under {time}, {cause}"))?;
        if let Some(negative) = times.iter().position(|&time| time < 0.0) {
            return Err(format!("{time} is negative for {}.", text::excerpt(&make_up.samples[negative])));
        }
        let status =
            column(data, &asked.event)?.labels(notes).ok_or_else(|| format!("{event} has too many values."))?;
        let is_event = events::recognise(&status, &asked.event, asked.event_value.as_deref())?;
        let patient = |sample: usize| {
            let outcome = Outcome { time: times[sample], is_event: is_event[status.code(sample)?] };
            (make_up.is_usable(sample) && !outcome.time.is_nan()).then_some((sample, outcome))
        };
        let (samples, outcomes): (Vec<_>, Vec<_>) = (0..times.len()).filter_map(patient).unzip();
        match times.len() - samples.len() {
            _ if samples.is_empty() => return Err(format!("no fitted sample has both {time} and {event}.")),
            0 => {}
            lacking => notes
                .push(format!("Left out {} without a time, a status or fractions.", text::count(lacking, "sample"))),
        }
        let mut covariates = Vec::new();
        for name in &asked.covariates {
            covariates.extend(terms_of(column(data, name)?, notes)?);
        }
        let event_values = text::some_of(status.names().iter().zip(is_event).filter(|at| at.1).map(|at| at.0), 4);
        Ok(Self { samples, outcomes, covariates, event_values })
    }

    /// The places of those that lack no covariate.
    fn complete(&self) -> Vec<usize> {
        let is_complete =
            |&patient: &usize| self.covariates.iter().all(|(_, values)| !values[self.samples[patient]].is_nan());
        (0..self.samples.len()).filter(is_complete).collect()
    }
}

/// One type's analysis.
struct Analysis {
    cut: f32,
    /// At or below the cut, and above it.
    arms: [Vec<Outcome>; 2],
    log_rank: Result<f64, String>,
    sd: f64,
    /// The fraction's, for one standard deviation, and then the covariates'.
    cox: Result<Vec<Effect>, Unfit>,
}

impl Analysis {
    fn of(fractions: &[f32], patients: &Patients) -> Self {
        let own = Vec::from_iter(patients.samples.iter().map(|&sample| fractions[sample]));
        let cut = median(own.iter().copied());
        let arm = |is_high| {
            Vec::from_iter(own.iter().zip(&patients.outcomes).filter(|at| (*at.0 > cut) == is_high).map(|at| *at.1))
        };
        let arms = [false, true].map(arm);
        let log_rank = match survival::events(&patients.outcomes) {
            events @ ..EVENTS_PER_TERM => Err(Unfit::FewEvents { events, needed: EVENTS_PER_TERM }.to_string()),
            _ => survival::log_rank([&arms[0], &arms[1]]).ok_or_else(|| "the median does not part the patients".into()),
        };

        let complete = patients.complete();
        let fractions = Vec::from_iter(complete.iter().map(|&patient| f64::from(own[patient])));
        let sd = mean_and_sd(&fractions).1;
        let mut terms = vec![fractions.iter().map(|fraction| fraction / sd.max(1e-30)).collect()];
        let of_patients =
            |(_, values): &Term| complete.iter().map(|&patient| values[patients.samples[patient]]).collect();
        terms.extend(patients.covariates.iter().map(of_patients));
        let cox = Cox::fit(&Vec::from_iter(complete.iter().map(|&patient| patients.outcomes[patient])), &terms);
        Self { cut, arms, log_rank, sd, cox }
    }

    fn panel(&self, name: &str) -> SurvivalPanel {
        let test = self.log_rank.as_ref().map_or("no test".into(), |&p| format!("log-rank p = {}", p_value(p)));
        let arm = |side: usize| Arm {
            name: format!("{} ({})", ["Low", "High"][side], self.arms[side].len()),
            curve: survival::kaplan_meier(&self.arms[side]),
        };
        SurvivalPanel {
            headings: [name.into(), format!("Cut at {:.1}%; {test}", 100.0 * self.cut)],
            arms: [0, 1].map(arm),
        }
    }
}

const EFFECT_HEADINGS: [&str; 5] = ["hazard_ratio", "lower_95", "upper_95", "cox_p", "proportional_p"];

fn effect_cells(effect: Result<&Effect, &Unfit>) -> [Cell; 5] {
    let [ratio, lower, upper] = effect.map_or([f64::NAN; 3], Effect::ratios).map(|ratio| Cell::Number(ratio as f32));
    let p = effect.map_or_else(|unfit| unfit.to_string().into(), |effect| Cell::P(effect.p));
    [ratio, lower, upper, p, Cell::P(effect.map_or(f64::NAN, |effect| effect.proportional_p))]
}

pub fn report(make_up: &MakeUp, data: &SampleData, asked: &SurvivalColumns) -> Result<Report, String> {
    let (types, mut notes) = (&make_up.types, Vec::new());
    let patients = Patients::read(make_up, data, asked, &mut notes)?;
    let analyses = Vec::from_iter((0..types.len()).map(|kind| Analysis::of(make_up.of_type(kind), &patients)));
    let rates = |p: fn(&Analysis) -> Option<f64>| {
        false_discovery_rates(&Vec::from_iter(analyses.iter().map(|of| p(of).unwrap_or(f64::NAN))))
    };
    let (log_rank_rates, cox_rates) =
        (rates(|of| of.log_rank.clone().ok()), rates(|of| Some(of.cox.as_ref().ok()?[0].p)));

    let lacking = patients.samples.len() - patients.complete().len();
    notes.extend(
        (lacking > 0)
            .then(|| format!("The Cox models leave out {} without a covariate.", text::count(lacking, "patient"))),
    );
    let drifts = |of: &Analysis| of.cox.iter().flatten().any(|effect| effect.proportional_p < 0.05);
    let drifting = text::some_of(types.iter().zip(&analyses).filter(|(_, of)| drifts(of)).map(|(name, _)| name), 6);
    notes.extend((!drifting.is_empty()).then(|| {
        format!("A hazard ratio may change over time in the model of: {drifting}. Such a ratio is only an average.")
    }));
    let reading = format!(
        "The curves part the patients at each type's median, and marks show where a follow-up ended. A hazard ratio above 1 \
         means earlier events with one standard deviation more of the type. An event is where {} is {}. \
         Each sample is taken for a patient of its own.",
        text::excerpt(&asked.event),
        if patients.event_values.is_empty() { "none of its values" } else { &patients.event_values },
    );
    let mut report = Report {
        notes,
        ..Report::new("Survival by fraction", finding(types, &patients, &analyses, &cox_rates), &reading)
    };

    let rows = types.iter().zip(&analyses).enumerate().map(|(kind, (name, of))| {
        let log_rank = of.log_rank.clone().map_or_else(Cell::Text, Cell::P);
        let split = [
            name.into(),
            Cell::Fraction(of.cut),
            log_rank,
            Cell::P(log_rank_rates[kind]),
            Cell::Fraction(of.sd as f32),
        ];
        let [ratio, lower, upper, p, proportional] = effect_cells(of.cox.as_ref().map(|effects| &effects[0]));
        split.into_iter().chain([ratio, lower, upper, p, Cell::P(cox_rates[kind]), proportional]).collect()
    });
    let of_split = ["cell_type", "median", "log_rank_p", "log_rank_adjusted_p", "sd"];
    let headings = [&of_split[..], &EFFECT_HEADINGS[..4], &["cox_adjusted_p"], &EFFECT_HEADINGS[4..]].concat();
    report.add_table("survival", header(&headings, []), rows);
    if !patients.covariates.is_empty() {
        let rows = types.iter().zip(&analyses).flat_map(|(name, of)| {
            (1..).zip(&patients.covariates).map(move |(place, (term, _))| {
                [name.into(), term.into()]
                    .into_iter()
                    .chain(effect_cells(of.cox.as_ref().map(|effects| &effects[place])))
                    .collect()
            })
        });
        report.add_table(
            "survival_covariates",
            header(&[&["cell_type", "term"], &EFFECT_HEADINGS[..]].concat(), []),
            rows,
        );
    }
    let panels = Vec::from_iter(types.iter().zip(&analyses).map(|(name, of)| of.panel(name)));
    add_curves(&mut report, &panels, &asked.time);
    Ok(report)
}

fn finding(types: &[String], patients: &Patients, analyses: &[Analysis], rates: &[f64]) -> String {
    let (count, events) =
        (text::count(patients.samples.len(), "patient"), text::count(survival::events(&patients.outcomes), "event"));
    let linked =
        types.iter().zip(analyses).zip(rates).filter(|(_, rate)| **rate < 0.05).filter_map(|((name, of), _)| {
            Some(format!("{name} (hazard ratio {:.2})", of.cox.as_ref().ok()?[0].ratios()[0]))
        });
    let verdict = match (&analyses[0].cox, text::some_of(linked, 6)) {
        (Err(unfit), _) if rates.iter().all(|rate| rate.is_nan()) => format!("There is no Cox model: {unfit}."),
        (_, linked) if linked.is_empty() => "No type goes with the outcome at a false discovery rate of 5%.".into(),
        (_, linked) => format!("At a false discovery rate of 5%, these go with the outcome: {linked}."),
    };
    format!("{count} had {events}. {verdict}")
}

fn add_curves(report: &mut Report, panels: &[SurvivalPanel], time: &str) {
    let rows = panels.iter().flat_map(|panel| {
        panel.arms.iter().zip(["low", "high"]).flat_map(move |(arm, side)| {
            arm.curve.iter().map(move |at| {
                let start = [(&panel.headings[0]).into(), side.into(), Cell::Number(at.time as f32)];
                let counts = [at.at_risk, at.events, at.censored].map(Cell::Count);
                start.into_iter().chain(counts).chain([Cell::Fraction(at.survival as f32)]).collect()
            })
        })
    });
    let headings = ["cell_type", "group", "time", "at_risk", "events", "censored", "survival"];
    report.add_table("survival_curves", header(&headings, []), rows);
    let time = format!("Time ({})", text::excerpt(time));
    report.add_figure("survival", "Survival by each type's fraction", |title| {
        charts::survival_curves(title, &time, panels)
    });
    report.note_undrawn(panels.len());
}
