// Methods, generics and closures, some inlined.
mod grove {
    pub struct Tree<T>(pub Vec<T>);

    impl<T> Tree<T> {
        #[inline(always)]
        pub fn graft(&mut self, twig: T) {
            self.0.push(twig);
        }
    }

    #[inline(never)]
    pub fn grow(count: usize) -> usize {
        let mut tree = Tree(Vec::new());
        (0..count).for_each(|i| tree.graft(i.to_string()));
        tree.0.len()
    }
}

fn main() {
    println!("{}", grove::grow(std::env::args().count() + 2));
}
