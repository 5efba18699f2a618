//! The names of cmdlets, and their built-in aliases.

/// Each cmdlet that the analysis knows by an alias, followed by its aliases.
const ALIASES: &str = "remove-item ri rm rmdir rd del erase, get-content gc cat type, set-content sc, \
    add-content ac, clear-content clc, copy-item cpi cp copy, move-item mi mv move, \
    rename-item rni ren, new-item ni, get-item gi, get-childitem gci ls dir, tee-object tee, \
    select-string sls, import-csv ipcsv, export-csv epcsv, set-location sl cd chdir, \
    push-location pushd, pop-location popd, get-location gl pwd, write-output echo write, \
    invoke-expression iex, invoke-webrequest iwr, invoke-restmethod irm, start-process saps start, \
    foreach-object foreach %, where-object where ?, select-object select, sort-object sort, \
    stop-process spps";

/// The verbs that distinguish a cmdlet from a program with a dash in its name.
const VERBS: &str = "add clear compress convertfrom convertto copy expand export foreach format get \
    import invoke join measure move new out pop push remove rename resolve restart select set sort \
    split start stop tee test where write";

/// Returns the lower-case name of the cmdlet that `name` spells or is an alias of, or `None` if it
/// names a program.
pub fn resolve_cmdlet_name(name: &str) -> Option<String> {
    let contains_name = |list: &str, name: &str| {
        list.split(' ')
            .any(|member| member.eq_ignore_ascii_case(name))
    };
    if let Some((verb, noun)) = name.split_once('-') {
        let is_cmdlet =
            contains_name(VERBS, verb) && noun.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if !is_cmdlet {
            return None;
        }
        return Some(name.to_ascii_lowercase());
    }
    let group = ALIASES
        .split(", ")
        .find(|group| contains_name(group, name))?;
    group.split(' ').next().map(String::from)
}
