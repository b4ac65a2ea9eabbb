//! `docs/classroom.md`, as a teacher and a student meet it.

use crate::{
    harness::{TestDirectory, fixture, linked, lock_shared},
    static_site::Host,
    webdriver::{ENGINES, Engine, Page, allocate_port},
};
use serde_json::json;
use std::fs;

const RIGHT_ARROW: &str = "\u{e014}";

#[test]
fn a_device_outlasts_a_restart_and_votes_again_after_a_clear_in_each_engine() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let port = allocate_port();
    let serve = || directory.serve(&format!("serve --lan --address 127.0.0.1 --port {port}"));
    let mut served = serve();
    let presenter =
        Page::open(Engine::Chromium, &format!("{}#/?present=1&plan=histogram", served.address));
    presenter.shows(&["The plan"]);
    presenter.value("(window.confirm = () => true) && 0");
    presenter.type_into("//main", RIGHT_ARROW);
    presenter.shows(&["Counting into bins", "0 sent results"]);

    for engine in ENGINES {
        let device = Page::open(engine, &served.room);
        device.click("Nothing, or they lose");
        device.run();
        let answered = ["1 sent results", &format!("{engine:?} (1)"), "Nothing, or they lose1"];
        presenter.shows(&answered);

        drop(served);
        presenter.shows(&["The server is gone"]);
        device.shows(&["The presenter cannot be reached"]);
        served = serve();
        presenter.lacks("The server is gone");
        device.lacks("cannot be reached");
        presenter.shows(&[&answered[..], &["1 device has joined"]].concat());

        presenter.click("Clear, and vote again");
        device.lacks("What happened");
        device.refresh();
        device.click("More than twice");
        presenter.shows(&["Nothing, or they lose0", "More than twice1", "0 sent results"]);
        drop(device);
        presenter.click("Clear, and vote again");
    }
}

#[test]
fn every_step_of_the_guide_fits_a_projector_and_a_second_tab_does_not_lead() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let served = directory.serve("serve --lan --address 127.0.0.1");
    let presenter = Page::open(Engine::Chromium, &format!("{}#/?present=1", served.address));
    let steps = [
        "and type",
        "fn simd_plain",
        "4,000 floats",
        "fn branching",
        "fn dependent",
        "fn simd_extract",
        "Start from",
    ];
    let hidden = "[document.documentElement, ...document.querySelectorAll('.loop pre, .answers > *')].filter((it) => it.scrollHeight > it.clientHeight + 1).map((it) => it.className)";
    for (width, height) in [(1280, 720), (1920, 1080)] {
        presenter.resize(width, height);
        for sign in steps {
            presenter.shows(&[sign]);
            presenter.wait("!document.querySelector('.loops:empty')");
            assert_eq!(presenter.value(hidden), json!([]), "{sign} at {width}");
            presenter.type_into("//main", RIGHT_ARROW);
        }
        presenter.shows(&["6 of 6"]);
        presenter.click("lanebench");
    }
    presenter.open_tab(&format!("{}#/lesson/fill", served.address));
    presenter.shows(&["Another tab leads the class"]);
    presenter.click("Lead from this tab");
    presenter.lacks("Another tab leads");
    presenter.refresh();
    presenter.shows(&["The room"]);
    presenter.lacks("Another tab leads");
    presenter.switch_tab();
    presenter.shows(&["Another tab leads the class"]);
}

#[test]
fn pasted_links_are_a_dot_each_on_the_lesson_and_a_bad_one_is_named() {
    let (_lock, host, page) =
        (lock_shared(), Host::built(), Page::open(Engine::Chromium, "about:blank"));
    page.go_isolated(&format!("{}#/lesson/sum", host.address));
    let mut run = lanebench_report::read(&fs::read_to_string(fixture("run-v1.json")).unwrap())
        .unwrap()
        .remove(0);
    let mut links = ["a", "b", "c", "b"].map(|label| {
        run.label = label.to_owned();
        format!("http://x/#/lesson/sum?r={}\n", linked(&run))
    });
    links[2].replace_range(60.., "\n");
    page.transfer("paste", &format!("setData('text/plain', {})", json!(links.concat())));
    page.shows(&["The class", "Chromium (2)", "The link on line 3 was left out"]);
    assert_eq!(page.value("document.querySelectorAll('.devices .datum').length"), 2);
}
