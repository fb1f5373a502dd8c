pub struct Handle(pub std::fs::File);

#[omp::enable]
pub fn unmappable<T: Copy>(name: std::path::PathBuf, handles: Vec<Handle>, generic: &mut [T]) {
    #[omp::target]
    {
        let _ = name.capacity(); //~ can be mapped to a device
        let _ = handles.len(); //~ derives `omp::Map`
        generic[0] = generic[1]; //~ a type parameter the bound `omp::Map`
    }
}

#[omp::enable]
pub fn read_only(a: &[u8], b: Vec<u8>) {
    omp::target_update!(from(a[1..])); //~ cannot borrow `*a` as mutable
    omp::target_exit_data!(map(from: b)); //~ cannot borrow `b` as mutable
}

#[omp::enable]
pub fn unmappable_in_a_data_directive(name: std::path::PathBuf) {
    omp::target_enter_data!(map(to: name)); //~ can be mapped to a device
}

#[omp::enable]
pub fn moved_before_it_comes_back(mut a: Vec<u8>) -> Vec<u8> {
    #[omp::target_data(map(tofrom: a))] //~ borrow of moved value: `a`
    {
        std::convert::identity(a)
    }
}

#[derive(omp::Map)]
pub struct Named {
    pub name: std::path::PathBuf, //~ `PathBuf` cannot be mapped to a device
}

#[derive(omp::Map)]
pub union Bits { //~ a union cannot derive `Map`
    pub float: f32,
    pub integer: u32,
}

pub struct Pair {
    pub first: Vec<u8>,
    pub second: Vec<u8>,
}

impl omp::Map for Pair {
    omp::map_fields!(first); //~ `second`
}

impl omp::Map<u8> for Pair {
    omp::map_fields!(first, first, second); //~ `first` is listed twice
    //~^^ missing
}

pub struct Counter(pub u32);

impl omp::Map for Counter {
    omp::map_fields!(0);
}

impl Counter {
    pub fn bump(&mut self) {
        self.0 += 1;
    }
}

#[omp::enable]
pub fn written_by_a_method(counter: &mut Counter, mut own: Counter) {
    #[omp::target_teams_loop]
    for _ in 0..9 {
        counter.bump(); //~ `counter` is shared
        let () = own.bump(); //~ `own` is shared
    }
}

#[omp::enable]
pub fn subscripts_appear_as_written(keys: Vec<usize>, bins: &mut [u8]) {
    #[omp::target_teams_loop(map(bins[1..3]))]
    for i in 0..9 {
        bins[keys[i]] += 1; //~ `bins[keys[i]]`
    }
}
