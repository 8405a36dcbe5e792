//! The names that projects give to chips and to kernels.

use asctwin_arch::{Chip, UnknownChip};

/// The name that `AddConfig` and a project's folders give to a chip's family.
pub fn family(chip: &Chip) -> String {
    chip.family.to_ascii_lowercase()
}

/// Takes a family's name too, as projects write it.
pub fn chip_named(name: &str) -> Result<&'static Chip, UnknownChip> {
    Chip::named(name)
        .or_else(|unknown| Chip::all().iter().find(|chip| family(chip) == name.to_ascii_lowercase()).ok_or(unknown))
}

/// `Conv2DCustom` gives `conv2_d_custom`, and `GRUCell` gives `gru_cell`.
pub fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let starts_word = |at: usize| {
        let next_is_small = letters.get(at + 1).is_some_and(char::is_ascii_lowercase);
        at > 0 && letters[at].is_ascii_uppercase() && (!letters[at - 1].is_ascii_uppercase() || next_is_small)
    };
    let spelled = |at| starts_word(at).then_some('_').into_iter().chain([letters[at].to_ascii_lowercase()]);
    (0..letters.len()).flat_map(spelled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_turn_to_snake_case_as_documented() {
        let names =
            ["AddCustom", "Conv2DCustom", "GRUCell", "AbcAAc", "TopKCustom", "ThresholdGradV2D"].map(snake_case);
        assert_eq!(
            names,
            ["add_custom", "conv2_d_custom", "gru_cell", "abc_a_ac", "top_k_custom", "threshold_grad_v2_d"]
        );
    }
}
