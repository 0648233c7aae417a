//! A named list of genes.

#[derive(Clone, Debug, PartialEq)]
pub struct MarkerSet {
    pub name: String,
    /// As their author wrote them. One that the type lacks starts with [`Self::LOW`].
    pub genes: Vec<String>,
}

impl MarkerSet {
    /// SCINA's mark.
    pub const LOW: &str = "low_";
}
