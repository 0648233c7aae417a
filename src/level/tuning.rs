//! The constants that shape what `auto` estimates. `docs/auto.md` says how they were chosen, and what each is worth.

pub struct Tuning {
    /// Clusters of spots, or samples of a cohort, from which the level is learnt.
    pub pools: usize,
    /// Markers of each type and lineage.
    pub markers: usize,
    /// The marker of this rank weighs half as much as the best.
    pub half_weight_rank: f32,
    /// The weight of an abundant gene that marks nothing, where the best marker has 1.
    pub housekeeping_weight: f32,
    /// Pseudocount of a fold change, as a multiple of the mean gene's level.
    pub fold_pseudocount: f32,
    /// Any spot may show this share of a gene's highest level in a type, from ambient RNA.
    pub ambient_share: f32,
    /// The scale of a pool's log residuals.
    pub residual_scale: f32,
    /// The scale of the log platform factors about their trend.
    pub platform_scale: f32,
    /// Degrees of freedom of the Student's t laws of both.
    pub degrees_of_freedom: f32,
    /// A lineage that makes up this share of one of the reference's types is in the reference.
    pub covering_share: f32,
    /// Added to the platform mismatch, in quadrature. On one platform too, donors and their cells differ.
    pub least_mismatch: f32,
    /// Penalty on a lineage's share of the tissue, at a platform mismatch of 1, before its markers are allowed for.
    pub lineage_penalty: f32,
    /// At this share that penalty's slope has halved, so it removes traces and spares a large population.
    pub lineage_penalty_knee: f32,
    /// Penalty on the share of a known type's close relative, at a platform mismatch of 1.
    pub relative_penalty: f32,
    /// Penalty on the share of cells with no markers, at a platform mismatch of 1.
    pub unmarked_penalty: f32,
    /// A further penalty on lineages and on cells with no markers, for a reference whose length bias is 1.
    pub nuclei_penalty: f32,
    /// A type's RNA per cell is believed up to about this log ratio from its lineage's usual one.
    pub plausible_size_ratio: f32,
    /// At this platform mismatch, the logs of the reference's cell sizes count half on a slide.
    pub foreign_mismatch: f32,
    /// Profiles that the cells of `Others` may have.
    pub free_profiles: usize,
    /// The shape of the gamma prior that holds a normal type's profile near the reference's.
    pub known_shape: f32,
    /// The same for a malignant type.
    pub malignant_shape: f32,
    /// The same for a free profile, and the mixture of lineages that it starts from.
    pub free_shape: f32,
    /// Negative binomial overdispersion of a pool's counts, times its share of the slide.
    pub pool_overdispersion: f32,
    /// A component with about this share of a spot loses half of it at each step, since most are absent from most spots.
    pub negligible_share: f32,
    /// Added to that for a free profile, at most.
    pub negligible_free_share: f32,
    /// Smoothing is halved where a spot's counts contradict its neighbours' this many times as much as the median spot's.
    pub outlier_spot: f32,
    /// The standard error of the log of the known types' share, on one platform. It doubles at a mismatch of 1.
    pub level_error: f32,
    /// The error of a spot's fraction that no depth removes, as an angle, for a type that is half of the tissue.
    pub spot_error: f32,
}

pub const TUNING: Tuning = Tuning {
    pools: 16,
    markers: 50,
    half_weight_rank: 5.0,
    housekeeping_weight: 0.01,
    fold_pseudocount: 0.3,
    ambient_share: 0.02,
    residual_scale: 0.4,
    platform_scale: 0.9,
    degrees_of_freedom: 20.0,
    covering_share: 0.3,
    least_mismatch: 0.2,
    lineage_penalty: 120.0,
    lineage_penalty_knee: 0.04,
    relative_penalty: 80.0,
    unmarked_penalty: 6.0,
    nuclei_penalty: 35.0,
    plausible_size_ratio: 1.3,
    foreign_mismatch: 0.5,
    free_profiles: 4,
    known_shape: 15.0,
    malignant_shape: 0.5,
    free_shape: 1.5,
    pool_overdispersion: 0.025,
    negligible_share: 0.001,
    negligible_free_share: 0.005,
    outlier_spot: 1.0,
    level_error: 0.12,
    spot_error: 0.27,
};
