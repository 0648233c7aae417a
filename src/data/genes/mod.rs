//! Gene names: when two are the same, and which genes say more of the platform than of the cell.

mod dates;
mod index;
mod matching;
mod names;
mod table;

use foldhash::HashMap;

pub use index::GeneIndex;
pub use matching::{Matching, Naming};
pub use names::GeneNames;
pub use table::{GeneTable, Locus, Species};

/// Names with one key are one gene.
pub fn key(name: &str) -> String {
    name.trim().to_ascii_uppercase()
}

/// For each gene of `left`, its place in `right`.
pub fn join(left: &[String], right: &[String]) -> Vec<Option<usize>> {
    let places: HashMap<_, _> = right.iter().enumerate().map(|(place, name)| (key(name), place)).collect();
    left.iter().map(|name| places.get(&key(name)).copied()).collect()
}

/// Such as `ENSG00000141510` or `ENSMUSG00000059552.14`.
pub fn is_ensembl_id(name: &str) -> bool {
    let number = name.strip_prefix("ENS").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_uppercase()));
    number.is_some_and(|number| number.bytes().take_while(u8::is_ascii_digit).count() >= 11)
}

/// An Ensembl ID without its version. Any other name stays as it is.
fn without_version(name: &str) -> &str {
    let name = name.trim();
    name.split_once('.').filter(|_| is_ensembl_id(name)).map_or(name, |(id, _)| id)
}

/// Whether a list has the IDs and the large families that any list of human or mouse genes has.
pub fn look_like_genes(names: &[&str]) -> bool {
    const FAMILIES: [&str; 22] = [
        "ABCA", "ADAM", "ATP", "CCDC", "CCL", "CD", "CXCL", "FAM", "IL", "KRT", "LINC", "MRPL", "MS4A", "RPL", "RPS",
        "SLC", "TMEM", "TNFRSF", "ZFP", "ZNF", "S100A", "COL",
    ];
    let family = |name: &&str| {
        let key = key(name);
        let numbered =
            |family: &&str| key.strip_prefix(family).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        FAMILIES.into_iter().find(numbered).or(key.ends_with("RIK").then_some("RIK"))
    };
    let families: std::collections::HashSet<_> = names.iter().filter_map(family).collect();
    families.len() >= 3 || names.iter().any(|name| is_ensembl_id(name))
}

/// Whether most are. Spike-ins and transgenes are not.
pub fn are_ensembl_ids(names: &[String]) -> bool {
    2 * names.iter().filter(|name| is_ensembl_id(name)).count() > names.len()
}

/// Whether a human or mouse symbol is that of a gene on the mitochondrial genome.
pub fn is_mitochondrial(name: &str) -> bool {
    let key = key(name);
    ["MT-", "MT.", "MT_"].iter().any(|prefix| key.starts_with(prefix))
}

/// Whether a human or mouse symbol is that of a mitochondrial or haemoglobin gene.
pub fn differs_by_platform(name: &str) -> bool {
    let key = key(name);
    let mitochondrial = is_mitochondrial(name) || key.starts_with("MTRNR2L");
    // HBA1 and Hbb-bs, but not HBEGF or HBP1.
    let haemoglobin = match key.as_bytes() {
        [b'H', b'B', chain, rest @ ..] if b"ABDEGMQZ".contains(chain) => {
            rest.first().is_none_or(|next| !next.is_ascii_alphabetic())
        }
        _ => false,
    };
    mitochondrial || haemoglobin
}

/// Whether a human or mouse symbol is that of a ribosomal protein: RPL13A and Rps4x, but not RPS6KA1.
pub fn is_ribosomal(name: &str) -> bool {
    let key = key(name);
    let rest = ["RPLP", "RPL", "RPS"].iter().find_map(|prefix| key.strip_prefix(prefix));
    key == "RPSA"
        || rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.contains(['K', 'B']))
}

/// Whether a human or mouse symbol is that of an antibody's chain: IGHG1 and Igkv4-55, but not IGHMBP2 or IGLON5.
pub fn is_immunoglobulin(name: &str) -> bool {
    let key = key(name);
    let segment = ["IGH", "IGK", "IGL"]
        .iter()
        .find_map(|chain| key.strip_prefix(chain)?.strip_prefix(['A', 'C', 'D', 'E', 'G', 'J', 'M', 'V']));
    segment.is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_alphabetic()))
}

#[cfg(test)]
mod tests {
    use super::{differs_by_platform, is_immunoglobulin, is_ribosomal};

    #[test]
    fn knows_immunoglobulins() {
        assert!(["IGHG1", "IGKC", "IGHM", "IGLC2", "Igkv4-55", "Ighg2b"].into_iter().all(is_immunoglobulin));
        assert!(!["IGHMBP2", "IGLON5", "IGF1", "IGSF6"].into_iter().any(is_immunoglobulin));
    }

    #[test]
    fn knows_ribosomal_proteins() {
        assert!(["RPL13A", "Rps4x", "RPLP0", "RPSA"].into_iter().all(is_ribosomal));
        assert!(!["RPS6KA1", "RPS19BP1", "RPA1", "MRPL3", "RPL"].into_iter().any(is_ribosomal));
    }

    #[test]
    fn knows_mitochondrial_and_haemoglobin_genes() {
        for name in ["MT-CO1", "mt-Nd1", "MT.ATP6", "MTRNR2L8", "HBB", "HBA2", "Hbb-bs", "Hba-a1", "Hbq1b"] {
            assert!(differs_by_platform(name), "{name}");
        }
        for name in ["MT1A", "MT2A", "MTOR", "HBEGF", "HBP1", "HBS1L", "HB"] {
            assert!(!differs_by_platform(name), "{name}");
        }
    }
}
