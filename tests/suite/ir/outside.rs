//! A back end that uses only the public views of a module. It prints Common Lisp, and SBCL must then give
//! what it gives for the source itself.

use clsl::{Access, Layout};
use clsl_runtime::Library;
use clsl_runtime::ir::walk::{
    Block, Constant, ConstantKind, Function, Operand, ScalarKind, Space, Statement, TypeKind,
};
use clsl_runtime::ir::{Module, Number, Operation};
use clsl_tests::sbcl;

const FUNCTIONS: &str = "
(define-function collatz ((n :int))
  (let ((steps 0))
    (loop (when (<= n 1) (return steps))
          (setf n (if (= (logand n 1) 1) (+ (* 3 n) 1) (ash n -1)))
          (incf steps))))
(define-function weigh ((n :int))
  (let ((sum 0))
    (dotimes (i n sum)
      (incf sum (case i ((0 1) 100) (4 (collatz (+ n 20))) (t (- i)))))))";

const SHADER: &str = "
(define-shader run (:compute :workgroup-size (8))
    (&uniform (lamps (:array lamp) :storage :read-write))
  (let ((at (local-invocation-index)))
    (setf (lamp-level (aref lamps at)) (weigh (lamp-level (aref lamps at))))))
(define-struct lamp (color :vec3) (level :int))";

fn constant(constant: Constant<'_>) -> String {
    match constant.kind() {
        ConstantKind::Scalar(Number::Bool(truth)) => if truth { "t" } else { "nil" }.into(),
        ConstantKind::Scalar(Number::Integer(integer)) => integer.to_string(),
        other => panic!("this back end has no {other:?}"),
    }
}

fn operand(operand: Operand<'_>) -> String {
    match operand {
        Operand::Result(statement) => format!("r{}", statement.index()),
        Operand::Parameter(index) => format!("p{index}"),
        Operand::Local(index) => format!("v{index}"),
        Operand::Constant(value) => constant(value),
        Operand::Function(function) => format!("f{}", function.index()),
        Operand::Position(position) => position.to_string(),
        Operand::Global(global) => panic!("this back end has no {global:?}"),
    }
}

fn block(block: Block<'_>) -> String {
    let bindings: String =
        block.map(|one| format!("(r{} {})", one.index(), statement(one))).collect();
    format!("(let* ({bindings}))")
}

fn statement(statement: Statement<'_>) -> String {
    let operands: Vec<_> = statement.operands().map(operand).collect();
    let blocks: Vec<_> = statement.blocks().map(block).collect();
    let (all, own) = (operands.join(" "), statement.index());
    let around = || statement.innermost_loop().unwrap().index();
    let function = match statement.operation() {
        Operation::Load | Operation::Call => {
            return if statement.operation() == Operation::Load { all } else { format!("({all})") };
        }
        Operation::If => return format!("(block b{own} (if {all} {}))", blocks.concat()),
        Operation::Loop => {
            return format!(
                "(block b{own} (loop (block c{own} {}) (block n{own} {})))",
                blocks[0], blocks[1]
            );
        }
        Operation::Switch => {
            let clause = |pair: &[String]| {
                format!("({} {})", pair[0], blocks[pair[1].parse::<usize>().unwrap()])
            };
            let clauses: String = operands[2..].chunks(2).map(clause).collect();
            return format!(
                "(block b{own} (case {} {clauses} (t {})))",
                operands[0],
                blocks.last().unwrap()
            );
        }
        Operation::BreakIf => {
            return format!(
                "(when {} (return-from b{} {}))",
                operands[0],
                around(),
                operands[1..].concat()
            );
        }
        Operation::Exit => &format!("return-from b{}", statement.parent().unwrap().index()),
        Operation::ExitLoop => &format!("return-from b{}", around()),
        Operation::Continue => &format!("return-from c{}", around()),
        Operation::NextIteration => &format!("return-from n{}", around()),
        Operation::Return => "return-from body",
        Operation::Unreachable => "error \"unreachable\"",
        Operation::Store => "setf",
        Operation::Add => "+",
        Operation::Subtract | Operation::Negate => "-",
        Operation::Multiply => "*",
        Operation::Equal => "=",
        Operation::Less => "<",
        Operation::LessEqual => "<=",
        Operation::GreaterEqual => ">=",
        Operation::Select => "if",
        Operation::ShiftRight => "(lambda (n count) (ash n (- count)))",
        Operation::Not => "not",
        other if other.keyword() == "logand" => "logand",
        other => panic!("this back end has no {other:?}"),
    };
    format!("({function} {all})")
}

fn function(function: Function<'_>) -> String {
    let parameters: String =
        (0..function.parameters().count()).map(|at| format!(" p{at}")).collect();
    let local = |(at, initial): (usize, Option<_>)| {
        format!("(v{at} {})", initial.map_or(String::new(), constant))
    };
    let locals: String = function.locals().map(|one| one.initial).enumerate().map(local).collect();
    format!(
        "(defun f{} ({parameters}) (let ({locals}) (block body {})))",
        function.index(),
        block(function.body())
    )
}

fn module() -> Module {
    let mut library = Library::new();
    library.load("outside.clsl", &[FUNCTIONS, SHADER].concat()).unwrap();
    library.ir("run").unwrap().remove(0)
}

#[test]
fn a_back_end_can_be_written_outside_the_compiler() {
    let module = module();
    let walk = module.walk().unwrap();
    let wanted = |one: &Function<'_>| one.index() != walk.entry_function().index();
    let printed: String = walk.functions().filter(wanted).map(function).collect();
    let weigh = walk.functions().find(|one| one.name() == "weigh").unwrap().index();
    let table = |name: &str| format!("(dotimes (n 9) (print ({name} n)))");
    let ours = sbcl(&(printed + &table(&format!("f{weigh}"))));
    let lisps = sbcl(
        &(FUNCTIONS.replace("define-function", "defun").replace("(n :int)", "n") + &table("weigh")),
    );
    assert_eq!(ours, lisps);
    assert_eq!(ours.split_whitespace().count(), 9);
}

#[test]
fn the_views_describe_a_stages_interface() {
    let module = module();
    let walk = module.walk().unwrap();
    assert_eq!(walk.options().workgroup_size, Some([8, 1, 1]));
    let buffer = walk.globals().find(|global| global.space == Space::Storage).unwrap();
    assert_eq!((buffer.access, buffer.layout), (Some(Access::ReadWrite), Some(Layout::Std430)));
    assert_eq!(buffer.binding.map(|(group, _)| group), Some(1));
    let TypeKind::Struct(_, block) = buffer.ty.kind() else { panic!("{}", buffer.ty) };
    let TypeKind::Array(lamp, None) = block[0].ty.kind() else { panic!("{}", block[0].ty) };
    let TypeKind::Struct(Some("lamp"), members) = lamp.kind() else { panic!("{lamp}") };
    assert_eq!(lamp.offsets(Layout::Std430).collect::<Vec<_>>(), [0, 12]);
    assert_eq!(
        members[0].ty.kind(),
        TypeKind::Numeric { kind: ScalarKind::Float, width: 32, columns: 1, rows: 3 }
    );
    let (name, level) = (members[1].name, members[1].ty);
    assert_eq!((name, level.to_string().as_str()), (Some("level"), ":int"));
    assert_eq!((level.stride(Layout::Std430), level.stride(Layout::Std140)), (4, 16));
}
