pub struct Handle(pub std::fs::File);

#[omp::enable]
pub fn unmappable<T: Copy>(name: String, handles: Vec<Handle>, generic: &mut [T]) {
    #[omp::target]
    {
        let _ = name.len(); //~ can be mapped to a device
        //~^ trait bounds were not satisfied
        let _ = handles.len(); //~ derives `omp::Map`
        //~^ trait bounds were not satisfied
        generic[0] = generic[1]; //~ a type parameter the bound `omp::Map`
        //~^ trait bounds were not satisfied
    }
}

#[omp::enable]
pub fn read_only(a: &[u8], b: Vec<u8>) {
    omp::target_update!(from(a[1..])); //~ cannot borrow `*a` as mutable
    omp::target_exit_data!(map(from: b)); //~ cannot borrow `b` as mutable
}

#[omp::enable]
pub fn unmappable_in_a_data_directive(name: String) {
    omp::target_enter_data!(map(to: name)); //~ can be mapped to a device
}

#[omp::enable]
pub fn moved_before_it_comes_back(mut a: Vec<u8>) -> Vec<u8> {
    #[omp::target_data(map(tofrom: a))] //~ borrow of moved value: `a`
    {
        a
    }
}

#[derive(omp::Map)]
pub struct Named {
    pub name: String, //~ `String` cannot be mapped to a device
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
