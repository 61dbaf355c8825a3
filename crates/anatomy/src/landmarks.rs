//! Finding a human's joints by the names that motion capture, game engines and rigging tools give them.

use manyworlds_formats::Skeleton;

use super::place;

pub(super) struct Landmarks {
    /// Where the legs and the spine part.
    pub pelvis: usize,
    /// From above the pelvis up to where the arms part.
    pub spine: Vec<usize>,
    /// The joints of the neck and the head.
    pub neck: Vec<usize>,
    /// Shoulder, elbow and wrist, the left first.
    pub arms: [[usize; 3]; 2],
    /// Hip, knee and ankle.
    pub legs: [[usize; 3]; 2],
}

/// What a limb's joints are called, in lower case and without separators.
struct Words {
    limb: &'static str,
    upper: &'static [&'static str],
    middle: &'static [&'static str],
    end: &'static [&'static str],
}

const ARM: Words = Words {
    limb: "arm",
    upper: &["upperarm", "uparm", "humerus", "shldr"],
    middle: &["forearm", "lowerarm", "lowarm", "elbow", "radius"],
    end: &["hand", "wrist"],
};
const LEG: Words = Words {
    limb: "leg",
    upper: &["upperleg", "upleg", "femur", "thigh"],
    middle: &["lowerleg", "lowleg", "knee", "tibia", "shin", "calf"],
    end: &["foot", "ankle"],
};

/// Joints that only shape the skin, or that control the rig.
const HELPERS: &[&str] = &["twist", "roll", "pole", "target"];

struct Name {
    /// 0 is left and 1 is right.
    side: Option<usize>,
    /// Without its side.
    letters: String,
}

impl Name {
    fn new(name: &str) -> Self {
        let mut words = words(name.rsplit([':', '|']).next().unwrap_or(name));
        let sides = [["left", "l"], ["right", "r"]];
        let side_of = |word: &String| sides.iter().position(|side| side.contains(&word.as_str()));
        let mut side = words.iter().find_map(side_of);
        words.retain(|word| side_of(word).is_none());
        let letters = words.concat();
        // As in `lfemur` and `rightarm`.
        let names_a_limb = |rest: &str| {
            let begins = |words: &Words| [&[words.limb], words.upper, words.middle, words.end].concat();
            [ARM, LEG].iter().flat_map(begins).any(|word| rest.starts_with(word))
        };
        let leads =
            |side: &[&str; 2]| side.iter().any(|it| letters.strip_prefix(it).is_some_and(names_a_limb));
        side = side.or_else(|| sides.iter().position(leads));
        Self { side, letters }
    }

    fn has(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.letters.contains(word))
    }
}

/// `LeftUpLeg`, `LHipJoint` and `upper_arm.L`, as words in lower case.
fn words(name: &str) -> Vec<String> {
    let (letters, mut words) = (Vec::from_iter(name.chars()), vec![String::new()]);
    for (at, &letter) in letters.iter().enumerate() {
        let is_lower =
            |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(|it| it.is_lowercase());
        if !letter.is_alphabetic()
            || (letter.is_uppercase() && (is_lower(at.checked_sub(1)) || is_lower(Some(at + 1))))
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
            word.extend(letter.to_lowercase());
        }
    }
    words
}

pub(super) fn find(skeleton: &Skeleton) -> Option<Landmarks> {
    let names = Vec::from_iter(skeleton.joints.iter().map(|bone| Name::new(&bone.name)));
    let both = |words| Some([limb(skeleton, &names, 0, words)?, limb(skeleton, &names, 1, words)?]);
    let (arms, legs) = (both(&ARM)?, both(&LEG)?);
    let fork = |a, b| skeleton.ancestry(a).find(|&joint| descends(skeleton, b, joint));
    let chest = fork(arms[0][0], arms[1][0])?;
    let pelvis = fork(chest, fork(legs[0][0], legs[1][0])?)?;
    let mut spine = Vec::from_iter(skeleton.ancestry(chest).take_while(|&joint| joint != pelvis));
    spine.reverse();
    // A spine that carries the legs as well is part of the pelvis.
    spine.retain(|&joint| legs.iter().all(|leg| !descends(skeleton, leg[0], joint)));

    let limbs = [arms, legs].concat();
    let is_neck = |&joint: &usize| {
        names[joint].has(&["neck", "head"])
            && joint != pelvis
            && descends(skeleton, joint, pelvis)
            && !limbs
                .iter()
                .any(|limb| descends(skeleton, limb[0], joint) || descends(skeleton, joint, limb[0]))
    };
    let neck = (0..names.len()).filter(is_neck).collect();
    let middle = |limbs: [[usize; 3]; 2]| place(skeleton, limbs[0][0]) + place(skeleton, limbs[1][0]);
    let are_apart = limbs.iter().enumerate().all(|(index, limb)| {
        let mut others = limbs.iter().enumerate().filter(|other| other.0 != index);
        others.all(|(_, other)| !descends(skeleton, other[0], limb[0]))
    });
    (are_apart && middle(arms) != middle(legs)).then_some(Landmarks { pelvis, spine, neck, arms, legs })
}

fn descends(skeleton: &Skeleton, joint: usize, from: usize) -> bool {
    skeleton.ancestry(joint).any(|ancestor| ancestor == from)
}

/// The middle joint is found first, since its names are the least in doubt: `LeftShoulder` is a collar bone in
/// one skeleton and an upper arm in the next.
fn limb(skeleton: &Skeleton, names: &[Name], side: usize, words: &Words) -> Option<[usize; 3]> {
    let own =
        || (0..names.len()).filter(|&joint| names[joint].side == Some(side) && !names[joint].has(HELPERS));
    let called = |joint: usize, words: &[&str]| names[joint].has(words);
    let middle = own().find(|&joint| called(joint, words.middle));
    let middle = middle.or_else(|| own().filter(|&joint| called(joint, &[words.limb])).nth(1))?;
    let apart = || own().filter(|&joint| place(skeleton, joint) != place(skeleton, middle));
    let above = || apart().filter(|&joint| descends(skeleton, middle, joint));
    let below = || apart().filter(|&joint| descends(skeleton, joint, middle));
    let upper = above().find(|&joint| called(joint, words.upper)).or_else(|| above().next_back())?;
    let end = below().find(|&joint| called(joint, words.end)).or_else(|| below().next())?;
    Some([upper, middle, end])
}
