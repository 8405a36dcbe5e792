//! Walks back from one element, through the links of the instructions that made it.

use asctwin_arch::{DType, Space};
use asctwin_compare::Tensor;
use asctwin_model::{Access, Cells, CoreId, Link, Operand, Site, Span};
use asctwin_report::Locator;
use rustc_hash::FxHashSet;

use super::Read;
use super::record::{Entry, Executed};
use crate::moment::Moment;
use crate::non_finite::MOST_INPUTS;
use crate::{Birth, Call, Cut, Maker, Step, Value};

const MOST_STEPS: usize = 48;

/// An element, as something read it.
#[derive(Clone)]
struct Node<'a> {
    /// The entries before that read.
    past: &'a [Entry],
    /// The reader, and its operand; `None` for the host.
    reader: Option<(&'a Moment, &'a Operand)>,
    bit: u64,
    dtype: DType,
    value: Option<Tensor>,
}

enum Writer<'a> {
    Instruction { executed: &'a Executed, operand: usize, past: &'a [Entry] },
    Scalar(Moment),
    Host { site: Site, index: u64 },
    Nothing,
    Forgotten,
}

/// What is behind an element of an output.
#[derive(Default)]
pub(super) struct Followed {
    pub chain: Vec<Step>,
    /// Where it stopped being finite.
    pub birth: Option<Birth>,
    /// The first call in the chain that gives only an estimate.
    pub estimate: Option<Call>,
}

/// `None` if there is no such element.
pub(super) fn follow(
    past: &[Entry],
    read: &Read,
    name: String,
    index: u64,
    dtype: Option<DType>,
    locator: &mut Locator,
) -> Option<Followed> {
    let dtype = dtype.unwrap_or_else(|| stored_dtype(past, read.span));
    let bit = index.checked_mul(dtype.bits().into())?.checked_add(read.span.start * 8)?;
    let root = Node { past, reader: None, bit, dtype, value: Some(read.bytes.element(dtype, bit)?) };
    let mut walk = Walk { locator, root: (name, index), steps: Vec::new(), estimate: None, seen: FxHashSet::default() };
    walk.descend(&root, 1, &mut Vec::new());
    let birth = (!root.is_finite()).then(|| walk.birth(root));
    Some(Followed { chain: walk.steps, birth, estimate: walk.estimate })
}

/// That of the last store to these bytes.
fn stored_dtype(past: &[Entry], span: Span) -> DType {
    let mut last = DType::Opaque;
    past.iter().for_each(|entry| entry.for_each_global_run(span, |_, _, dtype| last = dtype));
    last
}

impl<'a> Node<'a> {
    fn is_finite(&self) -> bool {
        self.value.as_ref().is_none_or(|value| value.number(0).is_finite())
    }

    /// An inf or NaN is larger than any number.
    fn magnitude(&self) -> f64 {
        self.value.as_ref().map_or(0.0, |value| if self.is_finite() { value.number(0).abs() } else { f64::INFINITY })
    }

    /// Follows the host's copies on the way, so it gives the bit at which the writer put the element too.
    fn writer(&self) -> (Writer<'a>, u64) {
        let space = self.reader.map_or(Space::Gm, |(_, operand)| operand.space);
        let own_core = self.reader.filter(|_| space != Space::Gm).map(|(moment, _)| moment.core);
        let can_see = |core: CoreId| own_core.is_none_or(|own| own == core);
        let mut bit = self.bit;
        for (index, entry) in self.past.iter().enumerate().rev() {
            let byte = Span::at(bit / 8, 1);
            let writer = match *entry {
                Entry::HostWrote { span, site } if space == Space::Gm && span.contains(byte) => {
                    Writer::Host { site, index: (bit - span.start * 8) / u64::from(self.dtype.bits()) }
                }
                Entry::HostCopied { from, to } if space == Space::Gm && Span::at(to, from.len()).contains(byte) => {
                    bit = bit - to * 8 + from.start * 8;
                    continue;
                }
                Entry::BlockBegins(core) if own_core == Some(core) => Writer::Nothing,
                Entry::Full(core) if own_core == Some(core) => Writer::Forgotten,
                Entry::Scalar { ref moment, space: to, span, size, .. }
                    if to == space && can_see(moment.core) && span.contains(byte) =>
                {
                    Writer::Scalar(Moment {
                        iteration: moment.iteration + (byte.start - span.start) / size,
                        ..moment.clone()
                    })
                }
                Entry::Instruction(ref executed) if can_see(executed.moment.core) => {
                    let writes = |(_, operand): &(usize, &Operand)| {
                        operand.access.writes() && operand.space == space && operand.region.touches(byte)
                    };
                    // Work space may lie under a result.
                    let written = executed.operands.iter().enumerate().filter(writes);
                    let Some((operand, _)) = written.min_by_key(|(_, operand)| operand.access == Access::Spoil) else {
                        continue;
                    };
                    Writer::Instruction { executed, operand, past: &self.past[..index] }
                }
                _ => continue,
            };
            return (writer, bit);
        }
        (Writer::Nothing, bit)
    }

    /// The elements that it was computed from, in a list for each operand.
    fn sources(&self, writer: &Writer<'a>, bit: u64) -> Vec<Vec<Self>> {
        let Writer::Instruction { executed, operand: result, past } = *writer else { return Vec::new() };
        let mut groups = vec![Vec::new(); executed.operands.len()];
        for link in executed.links.iter().filter(|link| link.to.operand == result) {
            let Some(cell) = cell_holding(link, bit) else { continue };
            let operand = &executed.operands[link.from.operand];
            // A copy keeps the type that its reader sees, whatever type moved the bytes.
            let dtype = if executed.sources.is_none() && link.from.bits == 1 { self.dtype } else { operand.dtype };
            groups[link.from.operand].extend(elements_in(&link.from, cell, dtype).into_iter().map(|bit| {
                let value = match &executed.sources {
                    Some(sources) => sources[link.from.operand].element(dtype, bit),
                    None => self.value.clone().filter(|_| dtype == self.dtype),
                };
                Node { past, reader: Some((&executed.moment, operand)), bit, dtype, value }
            }));
        }
        // What the result replaced comes last, since it leads furthest.
        groups.rotate_left(1);
        groups.retain(|group| !group.is_empty());
        groups
    }
}

/// Where a region covers a bit twice, the later write stands.
fn cell_holding(link: &Link, bit: u64) -> Option<u64> {
    let (mut walked, mut position) = (0, None);
    link.to.region.for_each_run(|run| {
        if (run.start * 8..run.end * 8).contains(&bit) {
            position = Some(walked + bit - run.start * 8);
        }
        walked += run.len() * 8;
    });
    position?.checked_sub(link.to.skip_bits)?.checked_div(link.to.bits).filter(|&cell| cell < link.count)
}

/// The first bits of the elements that a cell touches.
fn elements_in(cells: &Cells, cell: u64, dtype: DType) -> Vec<u64> {
    let (start, step) = (cells.skip_bits + cell * cells.bits, u64::from(dtype.bits()));
    let (mut walked, mut bits) = (0, Vec::new());
    cells.region.for_each_run(|run| {
        let end = walked + run.len() * 8;
        let inside = start.max(walked)..(start + cells.bits).min(end);
        let first_bits = inside.step_by(step as usize).map(|position| run.start * 8 + position - walked);
        bits.extend(first_bits.map(|bit| bit - bit % step.min(8)));
        walked = end;
    });
    bits
}

/// The first of the largest.
fn weightiest<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Option<Node<'a>> {
    nodes.into_iter().reduce(|best, next| if next.magnitude() > best.magnitude() { next } else { best })
}

struct Walk<'a> {
    locator: &'a mut Locator,
    /// The name of the output, and the index in it.
    root: (String, u64),
    steps: Vec<Step>,
    estimate: Option<Call>,
    /// Each by its writer's place in the history, and its bit.
    seen: FxHashSet<(usize, u64)>,
}

impl Walk<'_> {
    /// `path` has the calls between the output and this node.
    fn descend(&mut self, node: &Node, one_of: usize, path: &mut Vec<Moment>) {
        let (writer, bit) = node.writer();
        let sources = node.sources(&writer, bit);
        let call = match writer {
            Writer::Instruction { executed, past, .. } if !sources.is_empty() => Some((&executed.moment, past.len())),
            _ => None,
        };
        let cut = call.and_then(|(moment, place)| {
            // One composite call is several instructions at one site, in the same iteration.
            let is_other_time = |later: &Moment| (later.core, later.iteration) != (moment.core, moment.iteration);
            let recurs = path.iter().any(|later| later.site == moment.site && is_other_time(later));
            let cuts = [
                (!self.seen.insert((place, bit)), Cut::ShownAbove),
                (recurs, Cut::EarlierIteration),
                (self.steps.len() >= MOST_STEPS, Cut::TooLong),
            ];
            cuts.into_iter().find_map(|(applies, cut)| applies.then_some(cut))
        });
        let step = Step { depth: path.len(), value: self.value(node), one_of, maker: self.maker(&writer), cut };
        if let (Writer::Instruction { executed, .. }, Maker::Instruction(call)) = (&writer, &step.maker)
            && executed.is_estimate
        {
            self.estimate.get_or_insert_with(|| call.clone());
        }
        self.steps.push(step);
        let (Some((moment, _)), None) = (call, cut) else { return };
        path.push(moment.clone());
        for group in sources {
            let count = group.len();
            let chosen = group.iter().find(|source| source.value == node.value).cloned();
            chosen.or_else(|| weightiest(group)).into_iter().for_each(|source| self.descend(&source, count, path));
        }
        path.pop();
    }

    /// Goes back through sources that are not finite, however far, to a value that has none.
    fn birth(&mut self, mut node: Node) -> Birth {
        loop {
            let (writer, bit) = node.writer();
            let mut inputs: Vec<_> = node.sources(&writer, bit).into_iter().flatten().collect();
            if let Some(earlier) = inputs.iter().find(|input| !input.is_finite()) {
                node = earlier.clone();
                continue;
            }
            let input_count = inputs.len();
            if input_count > MOST_INPUTS {
                inputs.sort_by(|one, other| other.magnitude().total_cmp(&one.magnitude()));
            }
            if let Writer::Instruction { executed, operand, .. } = writer {
                (node.reader, node.bit) = (Some((&executed.moment, &executed.operands[operand])), bit);
            }
            let inputs = inputs.iter().take(MOST_INPUTS).map(|input| self.value(input)).collect();
            return Birth {
                maker: self.maker(&writer),
                dtype: node.dtype,
                result: self.value(&node),
                inputs,
                input_count,
            };
        }
    }

    fn value(&mut self, node: &Node) -> Value {
        let (tensor, index) = match node.reader {
            Some((moment, operand)) => {
                let index = node.bit.saturating_sub(operand.address * 8) / u64::from(node.dtype.bits());
                (moment.name_of(operand, self.locator), index)
            }
            None => self.root.clone(),
        };
        Value { tensor, index, value: node.value.as_ref().map(|value| value.spell(0)) }
    }

    fn maker(&mut self, writer: &Writer) -> Maker {
        match *writer {
            Writer::Instruction { executed, operand, .. } if executed.operands[operand].access == Access::Spoil => {
                Maker::Padding(executed.moment.locate(self.locator))
            }
            Writer::Instruction { executed, .. } => Maker::Instruction(executed.moment.locate(self.locator)),
            Writer::Scalar(ref moment) => Maker::Instruction(moment.locate(self.locator)),
            Writer::Host { site, index } => {
                let frame = self.locator.place(site, None).frame.unwrap_or_default();
                Maker::Host { file: frame.file, line: frame.line, index }
            }
            Writer::Nothing => Maker::Nothing,
            Writer::Forgotten => Maker::Forgotten,
        }
    }
}
