// Finds each reason that a wait, a condition or a Warning can have, by reading the code. All three are objects with a
// `reason` and a `message`, so this follows each such `reason` back to the strings that it can be.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { ENDINGS } from '../../src/core/release/endings.js';

const { AmpersandAmpersandToken, BarBarToken, EqualsEqualsEqualsToken, QuestionQuestionToken } = ts.SyntaxKind;

/** Each of these only passes on a reason that is found where it is made, or one of Kubernetes' own. */
const PASSED_ON = [
  'effects/conditions.ts update.reason',
  'effects/conditions.ts explanation.stalled',
  'effects/waiting.ts reason',
  'effects/waiting.ts wait.reason',
  'release/stalls.ts explanation.stalled',
  'release/stalls.ts alarm.reason',
  'release/status/conditions.ts explanation?.stalled',
  'release/status/conditions.ts explanation?.waitingFor.reason',
  'traffic-routing/decide.ts stalled',
  'traffic-routing/decide.ts waitingFor?.reason',
  'workloads/pod-failures.ts reason',
];

function descendants(node, found = []) {
  found.push(node);
  ts.forEachChild(node, (child) => void descendants(child, found));
  return found;
}

const nameOf = (node) => node.name?.text;
const propertyOf = (object, name) => object.properties.find((each) => nameOf(each) === name);
const valueOf = (property) => property.initializer ?? property.name;

class Code {
  files = new Map();

  constructor(texts) {
    this.texts = texts;
  }

  /** Only a file that has this word is parsed, which spares most of them. */
  nodesWith(word) {
    return [...this.texts].flatMap(([path, text]) => (text.includes(word) ? this.nodesOf(path) : []));
  }

  nodesOf(path) {
    if (!this.files.has(path))
      this.files.set(path, descendants(ts.createSourceFile(path, this.texts.get(path), ts.ScriptTarget.Latest, true)));
    return this.files.get(path);
  }

  /** The parameter, variable or function that `name` means at `node`, in whichever file. */
  declarationOf(name, node) {
    for (let scope = node; scope; scope = scope.parent) {
      const declared = (scope.statements ?? []).flatMap((each) => each.declarationList?.declarations ?? each);
      const found = [...(scope.parameters ?? []), ...declared].find((each) => nameOf(each) === name);
      if (found) return found;
    }
    const { fileName, statements } = node.getSourceFile();
    const imported = statements.find((each) =>
      each.importClause?.namedBindings?.elements?.some((element) => nameOf(element) === name),
    );
    const path = imported && join(dirname(fileName), imported.moduleSpecifier.text.replace(/js$/, 'ts'));
    return this.texts.has(path) ? this.declarationOf(name, this.nodesOf(path)[0]) : undefined;
  }

  argumentsFor(parameter) {
    const { parent } = parameter;
    const callee = nameOf(parent) ? parent : parent.parent;
    const name = nameOf(callee);
    return this.nodesWith(`${name}(`)
      .filter((node) => ts.isCallExpression(node) && node.expression.text === name)
      .filter((call) => this.declarationOf(name, call) === callee)
      .map((call) => call.arguments[parent.parameters.indexOf(parameter)]);
  }

  resultsOf(name, node) {
    const { body } = (name && this.declarationOf(name, node)) ?? {};
    return body && descendants(body).flatMap((each) => (ts.isReturnStatement(each) && each.expression) || []);
  }

  /** The string to which a test such as `reason === 'Unheld'` has narrowed an identifier. */
  narrowed(identifier) {
    for (let node = identifier; node.parent; node = node.parent) {
      const { thenStatement, whenTrue, expression, condition } = node.parent;
      const test = [thenStatement, whenTrue].includes(node) ? (condition ?? expression) : undefined;
      if (test?.operatorToken?.kind === EqualsEqualsEqualsToken && test.left.text === identifier.text)
        return test.right;
    }
    return undefined;
  }

  /** The expressions from which `node` takes its value, or undefined if that cannot be told. */
  originsOf(node) {
    if (ts.isParenthesizedExpression(node)) return [node.expression];
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
    if ([QuestionQuestionToken, BarBarToken].includes(node.operatorToken?.kind)) return [node.left, node.right];
    if (node.operatorToken?.kind === AmpersandAmpersandToken) return [node.right];
    if (ts.isCallExpression(node)) return this.resultsOf(node.expression.text, node);
    if (!ts.isIdentifier(node)) return undefined;
    if (node.text === 'undefined') return [];
    if (this.narrowed(node)) return [this.narrowed(node)];
    const declaration = this.declarationOf(node.text, node);
    if (declaration && ts.isParameter(declaration)) return this.argumentsFor(declaration);
    return declaration?.initializer && [declaration.initializer];
  }

  /** What the expressions give that `originsOf` cannot follow. */
  known(node) {
    const place = `${node.getSourceFile().fileName.replace('src/core/', '')} ${node.getText()}`;
    if (PASSED_ON.includes(place)) return [];
    if (place === 'release/status/conditions.ts phase') {
      const [status] = this.nodesOf('src/core/release/status/status.ts');
      return this.resultsOf('phaseOf', status).flatMap((each) => this.stringsOf(each));
    }
    if (place === 'release/status/conditions.ts ENDINGS[exit].outcome') {
      const { Success, Rollback, Leftovers } = ENDINGS;
      const endings = Object.values(ENDINGS).filter((each) => ![Success, Rollback, Leftovers].includes(each));
      return endings.map(({ outcome }) => outcome);
    }
    throw new Error(`cannot tell which reasons this gives: ${place}. Add it to test/docs/reasons.ts`);
  }

  stringsOf(node, seen = []) {
    if (ts.isStringLiteral(node)) return [node.text];
    if (seen.includes(node)) return [];
    return this.originsOf(node)?.flatMap((each) => this.stringsOf(each, [...seen, node])) ?? this.known(node);
  }
}

/** The rest of the controller has reasons too, but they are those of Kubernetes' objects and of HTTP statuses. */
const canReport = (path, text) => path.startsWith('src/controller/') && text.includes('/core/effects/');

export function sources() {
  const paths = readdirSync('src', { recursive: true }).map((name) => `src/${name}`);
  const texts = paths.filter((path) => path.endsWith('.ts')).map((path) => [path, readFileSync(path, 'utf8')]);
  return new Map(texts.filter(([path, text]) => path.startsWith('src/core/') || canReport(path, text)));
}

/** Takes the text of each file by its path. */
export function reasonsIn(texts) {
  const code = new Code(texts);
  const isNotice = (object) => propertyOf(object, 'kind')?.initializer?.text === 'notice';
  const isLogOrNotification = (object) => propertyOf(object, 'level') ?? propertyOf(object, 'event');
  const objects = [...new Set([...code.nodesWith('reason'), ...code.nodesWith('stalled')])]
    .filter((node) => ts.isObjectLiteralExpression(node) && propertyOf(node, 'message'))
    .filter((object) => !isNotice(object) && !isLogOrNotification(object));
  const values = objects
    .flatMap((object) => ['reason', 'stalled'].flatMap((name) => propertyOf(object, name) ?? []))
    .map(valueOf)
    // A schema's fields are no reasons.
    .filter((value) => !value.getText().startsWith('z.'));
  return [...new Set(values.flatMap((value) => code.stringsOf(value)))].filter(Boolean).sort();
}
