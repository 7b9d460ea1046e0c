//! Parses a program and writes its IR, in one pass. Variables live in `alloca`s.

use std::collections::BTreeSet;

type Result<T = String> = std::result::Result<T, String>;

/// What every program can call.
pub const RUNTIME: &str = r#"
@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @fflush(ptr)
define i64 @tiny.print.1(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  call i32 @fflush(ptr null)
  ret i64 %value
}
"#;

const START: &str = "
define i32 @main() {
  call i64 @tiny.main.0()
  ret i32 0
}
";

/// A function's name and its number of arguments.
type Signature<'a> = (&'a str, usize);

fn symbol((name, count): Signature) -> String {
    format!("tiny.{name}.{count}")
}

/// From the loosest binding to the tightest.
const OPERATORS: [&[(&str, &str)]; 3] = [
    &[("<", "icmp slt")],
    &[("+", "add"), ("-", "sub")],
    &[("*", "mul"), ("/", "sdiv"), ("%", "srem")],
];

/// A whole program.
pub fn translate(source: &str) -> Result {
    let mut module = [RUNTIME, START].concat();
    let mut parser = Parser { tokens: tokens(source), ..Parser::default() };
    parser.functions.insert(("print", 1));
    parser.calls.insert(("main", 0));
    while !parser.tokens.is_empty() {
        module += &parser.function()?;
    }
    Ok(module + &parser.declarations(|_| false)?)
}

/// One function, which may call those that are `known`. Gives its symbol and its module.
pub fn translate_function(source: &str, known: impl Fn(&str) -> bool) -> Result<(String, String)> {
    let mut parser = Parser { tokens: tokens(source), ..Parser::default() };
    let module = parser.function()? + &parser.declarations(known)?;
    match parser.functions.first() {
        Some(&function) if parser.tokens.is_empty() => Ok((symbol(function), module)),
        _ => Err(parser.unexpected("the end")),
    }
}

/// Words and single signs, last first.
pub fn tokens(source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for line in source.trim_start_matches('\u{feff}').lines() {
        let mut rest = line.split('#').next().unwrap_or_default().trim();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let (token, after) = rest.split_at(word.unwrap_or(rest.len()).max(first.len_utf8()));
            tokens.push(token);
            rest = after.trim_start();
        }
    }
    tokens.reverse();
    tokens
}

#[derive(Default)]
struct Parser<'a> {
    tokens: Vec<&'a str>,
    /// What is defined and what is called.
    functions: BTreeSet<Signature<'a>>,
    calls: BTreeSet<Signature<'a>>,
    variables: BTreeSet<&'a str>,
    code: String,
}

impl<'a> Parser<'a> {
    /// Those of the functions that are called and not defined.
    fn declarations(&self, known: impl Fn(&str) -> bool) -> Result {
        let declare = |&(name, count): &Signature| match symbol((name, count)) {
            it if known(&it) => {
                Ok(format!("declare i64 @{it}({})\n", vec!["i64"; count].join(", ")))
            }
            _ => Err(format!("no function `{name}` takes {count} arguments")),
        };
        self.calls.difference(&self.functions).map(declare).collect()
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.tokens.pop_if(|token| *token == wanted).is_some()
    }

    fn unexpected(&self, wanted: &str) -> String {
        format!("expected {wanted}, found `{}`", self.tokens.last().unwrap_or(&"the end"))
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        self.eat(wanted).then_some(()).ok_or_else(|| self.unexpected(&format!("`{wanted}`")))
    }

    fn name(&mut self) -> Result<&'a str> {
        let name = self.tokens.pop_if(|token| token.starts_with(|c: char| c.is_ascii_alphabetic()));
        name.ok_or_else(|| self.unexpected("a name"))
    }

    /// What follows `(`.
    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Appends an instruction, and gives the name of its result.
    fn value(&mut self, instruction: String) -> String {
        let name = format!("%t{}", self.code.len());
        self.code += &format!("  {name} = {instruction}\n");
        name
    }

    fn assign(&mut self, variable: &'a str, value: &str) {
        self.variables.insert(variable);
        self.code += &format!("  store i64 {value}, ptr %var.{variable}\n");
    }

    fn function(&mut self) -> Result {
        self.expect("fn")?;
        let name = self.name()?;
        self.expect("(")?;
        let params = self.list(Self::name)?;
        self.functions.insert((name, params.len()));
        params.iter().for_each(|param| self.assign(param, &format!("%arg.{param}")));
        let result = self.block()?;
        let params: Vec<_> = params.iter().map(|param| format!("i64 %arg.{param}")).collect();
        let symbol = symbol((name, params.len()));
        let mut text = format!("define i64 @{symbol}({}) {{\n", params.join(", "));
        for name in std::mem::take(&mut self.variables) {
            text += &format!("  %var.{name} = alloca i64\n  store i64 0, ptr %var.{name}\n");
        }
        Ok(format!("{text}{}  ret i64 {result}\n}}\n", std::mem::take(&mut self.code)))
    }

    fn block(&mut self) -> Result {
        self.expect("{")?;
        let mut last = "0".to_owned();
        while !self.eat("}") {
            last = self.expression(0)?;
        }
        Ok(last)
    }

    fn expression(&mut self, level: usize) -> Result {
        let Some(operators) = OPERATORS.get(level) else { return self.primary() };
        let mut left = self.expression(level + 1)?;
        while let Some((_, opcode)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            let right = self.expression(level + 1)?;
            left = self.value(format!("{opcode} i64 {left}, {right}"));
            if opcode.starts_with("icmp") {
                left = self.value(format!("zext i1 {left} to i64"));
            }
        }
        Ok(left)
    }

    /// Goes to `then.ID` unless the condition that comes next is zero, and else to `else.ID`.
    fn branch(&mut self, id: usize) -> Result<()> {
        let condition = self.expression(0)?;
        let holds = self.value(format!("icmp ne i64 {condition}, 0"));
        self.code += &format!("  br i1 {holds}, label %then.{id}, label %else.{id}\nthen.{id}:\n");
        Ok(())
    }

    fn primary(&mut self) -> Result {
        let id = self.tokens.len();
        if let Some(number) = self.tokens.pop_if(|token| token.parse::<i64>().is_ok()) {
            return Ok(number.to_owned());
        } else if self.eat("(") {
            let inner = self.expression(0)?;
            return self.expect(")").map(|()| inner);
        } else if self.eat("while") {
            self.code += &format!("  br label %loop.{id}\nloop.{id}:\n");
            self.branch(id)?;
            self.block()?;
            self.code += &format!("  br label %loop.{id}\nelse.{id}:\n");
            return Ok("0".to_owned());
        } else if self.eat("if") {
            self.branch(id)?;
            let yes = self.block()?;
            self.code +=
                &format!("  br label %yes.{id}\nyes.{id}:\n  br label %end.{id}\nelse.{id}:\n");
            let no = if self.eat("else") { self.block()? } else { "0".to_owned() };
            self.code +=
                &format!("  br label %no.{id}\nno.{id}:\n  br label %end.{id}\nend.{id}:\n");
            return Ok(self.value(format!("phi i64 [{yes}, %yes.{id}], [{no}, %no.{id}]")));
        }
        let name = self.name()?;
        if self.eat("(") {
            let arguments = self.list(|parser| Ok(format!("i64 {}", parser.expression(0)?)))?;
            self.calls.insert((name, arguments.len()));
            let symbol = symbol((name, arguments.len()));
            Ok(self.value(format!("call i64 @{symbol}({})", arguments.join(", "))))
        } else if self.eat("=") {
            self.expression(0).inspect(|value| self.assign(name, value))
        } else if self.variables.contains(name) {
            Ok(self.value(format!("load i64, ptr %var.{name}")))
        } else {
            Err(format!("`{name}` has no value yet"))
        }
    }
}
