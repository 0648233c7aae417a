//! Whether each of the reference's types is in the tissue at all.
//!
//! A type that is absent still gets a little of its relatives' counts. But the spots richest in it
//! then lack its markers, and its fractions are scaled down by how far they do.

use ndarray::{Array1, Array2, Axis, Zip, s};

use super::gauge::Gauge;
use crate::compute::SparseRows;

/// A type is absent if its markers bear out no more than the first share of what it was given, and present from the second.
const BORNE_OUT: [f32; 2] = [0.3, 0.6];
/// What an absent type keeps, so that its map still ranks the spots.
const LEAST_KEPT: f32 = 0.05;

pub struct Presence {
    kept: Array1<f32>,
    /// Each type's share of the spots richest in it.
    peaks: Array1<f32>,
}

impl Presence {
    /// `shares` are those of the spots in `counts`, with the types first.
    pub fn new(counts: &SparseRows, shares: &Array2<f32>, gauge: &Gauge, full_content: f32) -> Self {
        let types = gauge.types();
        let (mut richest, mut given) = (Array2::zeros((counts.columns(), types)), Array1::zeros(types));
        for ((counts, total), shares) in counts.iter().zip(counts.totals()).zip(shares.slice(s![.., ..types]).rows()) {
            let emphasis = shares.pow2();
            counts.iter().for_each(|at| richest.row_mut(at.column as usize).scaled_add(at.value, &emphasis));
            given.scaled_add(total, &(emphasis * shares));
        }
        let peaks: Array1<f32> = given / richest.sum_axis(Axis(0));
        let kept = Zip::from(gauge.read(richest.view()).diag()).and(&peaks).map_collect(|read, peak| {
            let borne_out = read / (peak * full_content + 1e-12);
            // A lone type has no relatives to take counts from.
            if types == 1 {
                1.0
            } else {
                ((borne_out - BORNE_OUT[0]) / (BORNE_OUT[1] - BORNE_OUT[0])).clamp(LEAST_KEPT, 1.0)
            }
        });
        Self { kept, peaks }
    }

    /// The factor for a component that has `share` of a spot. Far above its usual peak, even a
    /// type that is otherwise absent is believed.
    pub fn factor(&self, component: usize, share: f32) -> f32 {
        self.kept.get(component).map_or(1.0, |kept| {
            let height = share / (2.0 * self.peaks[component] + 1e-6);
            1.0 - (1.0 - kept) / (1.0 + (height * height) * (height * height))
        })
    }
}
