use crate::harness::{TestDirectory, fixture, linked};
use serde_json::{Value, json};

const SUM: &str =
    r#"[{"groups":[{"experiment":"sum","size":"33"}],"settings":{"max_seconds":0.01}}]"#;

#[test]
fn the_companion_isolates_the_page_and_runs_what_it_is_asked_by_name() {
    let served = TestDirectory::new().serve("serve");
    let (status, headers, page) = served.ask("", None, &[]);
    assert_eq!((status, page.contains("\"companion\":true")), (200, true));
    assert!(
        headers["cross-origin-opener-policy"] == "same-origin"
            && headers["cross-origin-embedder-policy"] == "require-corp"
    );
    let (status, _, events) = served.ask("api/run", Some(SUM), &[]);
    assert!(
        status == 200 && events.contains("d30c35e90f83c6e7") && events.contains("finished"),
        "{events}"
    );
}

#[test]
fn no_other_site_and_no_supplied_code_gets_through() {
    let served = TestDirectory::new().serve("serve");
    for header in [
        ("Host", "rebound.example"),
        ("Origin", "http://other.example"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "cross-site"),
    ] {
        assert_eq!(served.ask("api/run", Some(SUM), &[header]).0, 403, "{header:?}");
    }
    for body in [
        SUM.replace("sum", "../x"),
        SUM.replace("33", "999999999999"),
        SUM.replace("\"groups", "\"libraries\":[\"x.so\"],\"groups"),
        "nonsense".into(),
    ] {
        assert_eq!(served.ask("api/run", Some(&body), &[]).0, 400, "{body}");
    }
    assert_eq!(
        ["../Cargo.toml", "api/room/runs"].map(|path| served.ask(path, None, &[]).0),
        [404, 404]
    );
}

#[cfg(unix)]
#[test]
fn a_full_room_fits_in_1024_descriptors_and_stalled_connections_are_dropped() {
    use std::{
        io::{Read, Write},
        net::TcpStream,
        process::Command,
        time::Duration,
    };
    rlimit::increase_nofile_limit(4096).unwrap();
    for limit in ["-S -n", "-n"] {
        let (mut command, script) =
            (Command::new("sh"), format!("ulimit {limit} 1024 && exec \"$@\""));
        command.args([
            "-c",
            &script,
            "sh",
            env!("CARGO_BIN_EXE_lanebench"),
            "serve",
            "--lan",
            "--address",
            "127.0.0.1",
        ]);
        let served = crate::harness::Served::start(command);
        let connect = |request: &str| {
            let mut stream = TcpStream::connect(served.address[7..].trim_end_matches('/')).unwrap();
            stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
            stream.write_all(request.as_bytes()).map(|()| stream).unwrap()
        };
        let mut stalled = connect("GET / HTT");
        let load = |_| {
            let (mut stream, mut status) =
                (connect("GET /icon.svg HTTP/1.1\r\nHost: localhost\r\n\r\n"), [0; 12]);
            stream.read_exact(&mut status).unwrap();
            assert_eq!(&status, b"HTTP/1.1 200");
            stream
        };
        let _open: Vec<_> = (0..200 * 6).map(load).collect();
        assert_eq!(served.ask("api/room/runs", None, &[]).0, 200);
        stalled.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
fn a_room_holds_200_devices_and_needs_its_code() {
    let directory = TestDirectory::new();
    let served = directory.serve("serve --lan --address 127.0.0.1");
    let code = served.room.rsplit('=').next().unwrap();
    let link = std::fs::read_to_string(fixture("link-v1.txt")).unwrap();
    let mut run = lanebench_report::read(&link).unwrap().remove(0);
    run.runtimes.remove(0);
    let (results, topic) = (linked(&run), json!({"lesson": "sum", "experiment": "sum"}));
    let join = |code: &str, device: usize, results: &str| {
        let body = json!({"code": code, "device": device.to_string(), "topic": topic, "prediction": device % 2, "results": results});
        served.ask("api/room/join", Some(&body.to_string()), &[]).0
    };
    assert_eq!([join("wrong", 0, &results), join(code, 0, &"x".repeat(9000))], [403, 413]);
    assert!((0..200).all(|device| join(code, device, &results) == 200));
    assert_eq!(join(code, 200, &results), 503);
    assert!((0..200).any(|_| join(code, 0, &results) == 429));

    let overview = || {
        serde_json::from_str::<Value>(
            &served
                .ask(
                    "api/room/present",
                    Some(&json!({"tab": "a", "topic": topic, "takes_over": false}).to_string()),
                    &[],
                )
                .2,
        )
        .unwrap()
    };
    assert_eq!(
        (&overview()["tally"][1], overview()["results"].as_array().unwrap().len()),
        (&json!(100), 200)
    );
    directory
        .write("room.json", served.ask("api/room/runs", None, &[]).2)
        .run("show room.json")
        .assert_status(0)
        .assert_contains(&["Device 200"]);
    served.ask("api/room/clear", Some("null"), &[]);
    assert_eq!(overview()["devices"], 0);
}
