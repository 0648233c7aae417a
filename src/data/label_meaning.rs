//! What a label that came with the cells says, going by its words.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Malignant,
    Immune,
    /// Names no one type, as "normal", "immune" and "cluster 3" do.
    Vague,
    OtherType,
}

// A word that ends in * stands for all that start so.
const MALIGNANT: &str = "malig* tumor* tumour* cancer* neoplas* aneuploid leukemi* leukaemi* myeloma lymphoma melanoma \
    glioma glioblastoma blast csc lsc";
const TUMOUR_ENDINGS: [&str; 5] = ["carcinoma", "sarcoma", "blastoma", "glioma", "cytoma"];
const NEGATIONS: &str = "non not no pre";
/// After "tumour" or "cancer", these speak of its surroundings.
const BESIDE: &str = "associated assoc infiltrat* adjacent reactive specific educated free microenvironment";
const HOST: &str = "normal benign healthy fibroblast* caf endotheli* pericyte* strom* macrophage* tam til immune";
const IMMUNE: &str = "t b nk nkt tnk tcell bcell nkcell treg tfh th tcm tem trm tex temra ctl cd mait ilc gdt til killer \
    plasma plasmablast* plasmacyt* prob preb mono monocyt* promono* macro macrophage* mac mph tam microglia* kupffer \
    mdsc dc cdc pdc mdc modc dendritic langerhans mast neutrophil* granulocyt* eosinophil* basophil* hsc hspc gmp cmp \
    mep mpp erythro* ery rbc platelet* megakaryo*";
const TISSUE: &str = "fibro* myofibro* caf endo* epi* pericyte* strom* muscle duct* acinar lumin* basal neuron* astro* \
    oligo* hepato* keratino* melano* adipo* intercalated clone";
/// Words that leave the type open.
const VAGUE: &str = "cell cluster c type group population subset state normal healthy benign diploid immune leukocyte* \
    leucocyte* lymphocyte* lymphoid myeloid blood pbmc hematopoietic haematopoietic other unknown unclear unassigned \
    unclassified undetermined unidentified unlabeled unlabelled unannotated unresolved undefined ambiguous defined \
    assigned none na nan mixed misc rest doublet multiplet singlet low quality cycling proliferating true false yes \
    tme microenvironment tissue positive negative pos neg and or of";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| match known.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word == known || word.strip_suffix('s') == Some(known),
    })
}

/// Runs of letters in lower case. "nonMalignant" and "nonmalignant" are both two words.
fn words(label: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in " ".chars().chain(label.chars()).zip(label.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
    }
    let runs = spaced.split(|letter: char| !letter.is_alphabetic());
    let parts = runs.flat_map(|run| run.strip_prefix("non").map_or([run, ""], |rest| ["non", rest]));
    parts.filter(|word| !word.is_empty()).map(String::from).collect()
}

impl Meaning {
    pub fn of(label: &str) -> Self {
        let words = words(label);
        let has = |list| words.iter().any(|word| is_among(word, list));
        let is_tumour =
            |word: &String| is_among(word, MALIGNANT) || TUMOUR_ENDINGS.iter().any(|ending| word.ends_with(ending));
        if let Some(place) = words.iter().position(is_tumour) {
            let is_denied = place > 0 && is_among(&words[place - 1], NEGATIONS);
            let is_outright = words[place].starts_with("malig") || !has(BESIDE) && !has(HOST);
            if is_outright && !is_denied {
                return Self::Malignant;
            }
        }
        let is_filler =
            |word: &&String| is_tumour(word) || [VAGUE, NEGATIONS, BESIDE].iter().any(|list| is_among(word, list));
        let telling = Vec::from_iter(words.iter().filter(|word| !is_filler(word)));
        // In "Fibroblast B" and "CD34+ fibroblast", the short words only tell subtypes apart.
        let is_tag = |word: &str| ["t", "b", "cd"].contains(&word);
        let names_other = telling.iter().any(|word| is_among(word, TISSUE));
        match telling[..] {
            [] => Self::Vague,
            [word] if word == "cd" && label.to_lowercase().contains("cd45") => Self::Vague,
            [word] if words.array_windows().any(|[before, next]| before == "non" && next == word) => Self::Vague,
            _ if telling.iter().any(|word| is_among(word, IMMUNE) && !(names_other && is_tag(word))) => Self::Immune,
            _ => Self::OtherType,
        }
    }
}
