//! Work for the Rust compiler, which is recorded as it builds this: traits, closures, iterators
//! and collections, in one copy for each kind of account.
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};
use std::fmt::Debug;
use std::hash::Hash;

trait Account: Clone + Debug + Hash + Ord + Send + 'static {
    fn parse(word: &str) -> Option<Self>;
    fn balance(&self) -> u64;
}

fn report<A: Account>(text: &str) -> String {
    let mut accounts: Vec<A> = text.split_whitespace().filter_map(A::parse).collect();
    accounts.sort();
    let mut counts: HashMap<A, usize> = HashMap::new();
    let mut by_balance: BTreeMap<u64, Vec<A>> = BTreeMap::new();
    for account in &accounts {
        *counts.entry(account.clone()).or_default() += 1;
        by_balance.entry(account.balance()).or_default().push(account.clone());
    }
    let repeated: HashSet<&A> = counts.iter().filter(|(_, n)| **n > 1).map(|(a, _)| a).collect();
    let heap: BinaryHeap<A> = accounts.iter().cloned().collect();
    let sorted = std::thread::spawn(move || heap.into_sorted_vec()).join();
    format!("{repeated:?} {by_balance:#?} {:?}", sorted.ok())
}

macro_rules! accounts {
    ($($name:ident: $number:ty),*) => {
        $(
            #[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
            struct $name {
                owner: String,
                entries: Vec<$number>,
                limit: Option<$number>,
            }

            impl Account for $name {
                fn parse(word: &str) -> Option<Self> {
                    let (owner, list) = word.split_once('=')?;
                    let entries: Vec<$number> =
                        list.split(',').map(str::parse).collect::<Result<_, _>>().ok()?;
                    let limit = entries.iter().copied().max();
                    Some(Self { owner: owner.to_lowercase(), entries, limit })
                }

                fn balance(&self) -> u64 {
                    self.entries.iter().map(|entry| *entry as u64).sum()
                }
            }
        )*

        fn main() {
            let text = std::io::read_to_string(std::io::stdin()).unwrap_or_default();
            $(println!("{}", report::<$name>(&text));)*
        }
    };
}

accounts!(Cash: u8, Card: u16, Loan: u32, Bond: u64, Rent: i8, Wage: i16, Fund: i32, Debt: i64);
