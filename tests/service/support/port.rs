//! A port for a server that cannot choose its own, or that a test stops and then looks for.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};

use socket2::{Domain, Socket, Type};

/// A port that a server may listen on, and that the kernel hands to nobody else while this lives.
pub struct ReservedPort {
    pub number: u16,
    /// It never listens, so connections are refused while the server is down.
    _holder: Socket,
}

impl ReservedPort {
    pub fn new() -> Self {
        let holder = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        holder.set_reuse_address(true).unwrap();
        // The BSDs let the server bind the port too only if its address differs from this one.
        let any = SocketAddr::from((Ipv4Addr::UNSPECIFIED, 0));
        holder.bind(&any.into()).unwrap();
        Self {
            number: holder.local_addr().unwrap().as_socket().unwrap().port(),
            _holder: holder,
        }
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.number)
    }
}

#[test]
fn a_reserved_port_goes_only_to_a_server_that_names_it() {
    let reserved = Vec::from_iter((0..50).map(|_| ReservedPort::new()));
    // Linux draws from about 7,000 ports, so this would hit some twenty of them if they were free.
    for _ in 0..3000 {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let drawn = listener.local_addr().unwrap().port();
        assert!(reserved.iter().all(|port| port.number != drawn));
    }

    let address = reserved[0].address();
    assert!(TcpStream::connect(&address).is_err());
    let _server = TcpListener::bind(&address).unwrap();
    assert!(TcpStream::connect(&address).is_ok());
}
