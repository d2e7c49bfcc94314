//! Compiles CEL: refuses names that do not exist, notes what is read, and adds the counting of cost.

use cel::{
    IdedExpr,
    common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators},
    parser::PrattParser,
};

use super::{CompileError, Expression, cost, library};
use crate::api::{FieldPath, text};

const MAX_BYTES: usize = 16 << 10;
/// The evaluator recurses, and has to fit a thread's stack.
const MAX_DEPTH: usize = 48;

/// Names that are neither variables nor mistakes: types, and the namespaces of functions.
#[rustfmt::skip]
const BUILT_IN_NAMES: [&str; 13] = [
    "bool", "bytes", "double", "int", "list", "map", "null_type", "optional", "sets", "string",
    "strings", "type", "uint",
];

/// With `allowed`, any other variable is refused.
pub fn compile(source: &str, allowed: Option<&[&str]>) -> Result<Expression, CompileError> {
    if source.len() > MAX_BYTES {
        let limit = MAX_BYTES >> 10;
        let problem = format!("the expression is longer than the limit of {limit} KiB");
        return Err(CompileError::new(problem));
    }
    // The crate's default parser first builds ANTLR's tables, which a watch would keep for ever.
    let parsed = PrattParser::new()
        .enable_optional_syntax(true)
        .parse(source);
    let mut tree = parsed.map_err(|all| match all.errors.first() {
        Some(first) => CompileError {
            problem: text::shorten(&first.msg, 200).into_owned(),
            position: (first.pos.0.try_into().ok()).zip(first.pos.1.try_into().ok()),
        },
        None => CompileError::new("it is not CEL"),
    })?;
    let mut pass = Pass {
        source,
        allowed,
        ..Pass::default()
    };
    pass.visit(&mut tree, 0)?;
    Ok(Expression {
        text: source.trim().to_owned(),
        tree: tree.into(),
        tests_presence: !pass.found.tested.is_empty() || source.contains("_isSet("),
        ..pass.found
    })
}

/// One walk over the tree.
#[derive(Default)]
struct Pass<'a> {
    source: &'a str,
    allowed: Option<&'a [&'a str]>,
    /// The variables of the loops that the walk is in.
    locals: Vec<String>,
    /// Gathers what is read.
    found: Expression,
}

impl Pass<'_> {
    fn visit(&mut self, node: &mut IdedExpr, depth: usize) -> Result<(), CompileError> {
        if depth > MAX_DEPTH {
            let problem =
                format!("the expression is nested deeper than the limit of {MAX_DEPTH} levels");
            return Err(CompileError::new(problem));
        }
        if let Some(chain @ [name, fields @ ..]) = variable_read(&node.expr, 0).as_deref() {
            // `@result` is a macro's own, and is built of values that were counted.
            if name.starts_with('@') {
                return Ok(());
            }
            if !self.locals.iter().any(|local| local == name) {
                if BUILT_IN_NAMES.contains(name) {
                    return Ok(());
                }
                self.note(name, fields.first().copied())?;
                let path = FieldPath::of_fields(chain.strip_prefix(&["self"]).unwrap_or(chain));
                if matches!(&node.expr, Expr::Select(select) if select.test) {
                    self.found.tested.push(path.clone());
                }
                self.found.paths.push(path);
            }
            charged(node);
            return Ok(());
        }
        let depth = depth + 1;
        match &mut node.expr {
            Expr::Select(select) => self.visit(&mut select.operand, depth)?,
            Expr::List(list) => {
                (list.elements.iter_mut()).try_for_each(|item| self.visit(item, depth))?;
            }
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                        self.visit(&mut entry.key, depth)?;
                        self.visit(&mut entry.value, depth)?;
                    }
                }
            }
            Expr::Call(call) => {
                let operands = call.target.as_deref_mut().into_iter();
                (operands.chain(&mut call.args)).try_for_each(|arg| self.visit(arg, depth))?;
                if !is_operator(&call.func_name) {
                    self.check_function(&call.func_name)?;
                    if call.func_name == "matches" {
                        call.func_name = library::MATCHES.to_owned();
                        (call.args).splice(..0, call.target.take().map(|text| *text));
                    }
                    charged(node);
                }
            }
            Expr::Comprehension(each) => {
                self.visit(&mut each.iter_range, depth)?;
                charged(&mut each.iter_range);
                self.locals.push(each.iter_var.clone());
                self.visit(&mut each.loop_step, depth)?;
                self.locals.pop();
            }
            Expr::Struct(named) => {
                let name = &named.type_name;
                return Err(self.error_at(name, format!("there is no type {name}")));
            }
            Expr::Unspecified => return Err(CompileError::new("the expression is empty")),
            Expr::Ident(_) | Expr::Literal(_) => {}
        }
        Ok(())
    }

    fn note(&mut self, name: &str, field: Option<&str>) -> Result<(), CompileError> {
        if let Some(allowed) = self.allowed.filter(|allowed| !allowed.contains(&name)) {
            let hint = match allowed.iter().any(|known| text::is_near(name, known)) {
                true => &text::did_you_mean(name, allowed),
                false => {
                    "; quote a text, and start a field with spec, status, metadata or conditions"
                }
            };
            return Err(self.error_at(name, format!("there is no variable {name}{hint}")));
        }
        let fields = self.found.variables.entry(name.to_owned()).or_default();
        match field {
            Some(field) => drop(fields.named.insert(field.to_owned())),
            None => fields.all = true,
        }
        Ok(())
    }

    fn check_function(&self, name: &str) -> Result<(), CompileError> {
        let mut spellings = ["", "optional.", "sets.", "strings."].into_iter();
        match spellings.any(|space| library::has_function(&format!("{space}{name}"))) {
            true => Ok(()),
            false => Err(self.error_at(name, format!("there is no function {name}"))),
        }
    }

    /// The tree has no positions, so this is that of the name's first use.
    fn error_at(&self, name: &str, problem: String) -> CompileError {
        let in_name = |c: char| c.is_alphanumeric() || c == '_';
        let position = (1..).zip(self.source.lines()).find_map(|(number, line)| {
            let (at, _) = line.match_indices(name).find(|(at, _)| {
                !line[..*at].ends_with(in_name) && !line[at + name.len()..].starts_with(in_name)
            })?;
            Some((number, line[..at].chars().count() + 1))
        });
        CompileError { problem, position }
    }
}

/// The variable and then its fields, if this is a chain such as `status.a.?b`.
fn variable_read(node: &Expr, depth: usize) -> Option<Vec<&str>> {
    let (operand, field) = match node {
        _ if depth > MAX_DEPTH => return None,
        Expr::Ident(name) => return Some(vec![name]),
        Expr::Select(select) => (&*select.operand, select.field.as_str()),
        Expr::Call(call)
            if call.func_name == operators::OPT_SELECT
                && let [operand, field] = &call.args[..]
                && let Expr::Literal(LiteralValue::String(field)) = &field.expr =>
        {
            (operand, field.inner())
        }
        _ => return None,
    };
    let mut chain = variable_read(&operand.expr, depth + 1)?;
    chain.push(field);
    Some(chain)
}

/// Operators have names such as `_+_`, `!_` and `@in`.
fn is_operator(function: &str) -> bool {
    !function.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn charged(node: &mut IdedExpr) {
    let inner = std::mem::take(node);
    node.expr = Expr::Call(CallExpr {
        func_name: cost::CHARGE.to_owned(),
        target: None,
        args: vec![inner],
    });
}
