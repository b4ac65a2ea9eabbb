//! What a reader does to result sets holds, in every tab and after a reload.

use crate::{
    harness::{TestDirectory, fixture, lock_shared},
    webdriver::{ENGINES, Engine, Page},
};
use serde_json::json;
use std::fs;

const NAMES: &str = "[...document.querySelectorAll('.sets li')].map((row) => +row.querySelector('[type=checkbox]').checked + row.querySelector('[type=text]').value.slice(-5)).sort().join()";

#[test]
fn sets_from_a_link_the_server_and_the_site_stay_as_they_were_left_in_each_engine() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let run = fs::read_to_string(fixture("run-v1.json")).unwrap();
    let served =
        directory.write("run.json", run.replace("version 1", "given")).serve("serve run.json");
    let link = fs::read_to_string(fixture("link-v1.txt")).unwrap();
    let link = format!("{}#/results?{}", served.address, link[link.find("r=").unwrap()..].trim());
    let row = |name: &str| format!("//li[.//input[contains(@aria-label, '{name}')]]");
    for engine in ENGINES {
        let page = Page::open(engine, &link);
        page.wait("document.querySelectorAll('.sets li').length == 3");
        page.open_tab(&format!("{}#/results", served.address));
        page.wait("document.querySelectorAll('.sets li').length == 3");
        page.click_on(&format!("{}//button", row("Recorded")));
        page.click_on("//li[contains(., 'from a link')]//button");
        page.switch_tab();
        page.wait(&format!("{NAMES} == '1given'"));
        page.type_into(&format!("{}//input[@type='text']", row("given")), " anew\u{e004}");
        page.click_on(&format!("{}//input[@type='checkbox']", row("anew")));
        for _ in 0..2 {
            page.refresh();
            page.shows(&["Bring back the site's own sets"]);
            page.wait(&format!("{NAMES} == '0 anew'"));
            page.switch_tab();
        }
    }
}

#[test]
fn a_dropped_run_is_shown_wherever_the_reader_was_and_an_empty_one_says_so() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let mut run = lanebench_report::read(&fs::read_to_string(fixture("run-v1.json")).unwrap())
        .unwrap()
        .remove(0);
    let whole = run.to_json();
    run.runtimes.iter_mut().flat_map(|it| &mut it.groups).for_each(|it| it.cases.clear());
    let served = directory.write("empty.json", run.to_json()).serve("serve empty.json");
    let page = Page::open(Engine::Chromium, &served.address);
    page.wait("document.querySelectorAll('.sets li').length == 2");
    let drop = |text: &str| {
        page.transfer("drop", &format!("items.add(new File([{}], 'run.json'))", json!(text)));
    };
    drop(&run.to_json());
    page.shows(&["it holds no results"]);
    for view in
        ["", "editor", "lesson/fill", "results?tab=overview", "results?tab=experiment&e=map&size=7"]
    {
        page.go(&format!("{}#/{view}", served.address));
        drop(&whole);
        page.wait("[...document.querySelectorAll('.chart .strong')].some((it) => it.textContent.includes('version 1'))");
    }
    page.lacks("it holds no results");
}
