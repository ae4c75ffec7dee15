# The starter patterns, which `ocr-web init` and the pattern library both offer.
# They are posted on pull requests, so each would rather miss a fault than report harmless code.
#
# A pattern has the keys of a policy's pattern, except that these take the place of some:
#   languages   Gives `paths`. With none, the pattern covers every file.
#   in_tests    Whether it also covers tests and examples.
#   any_of      Gives `regex`: one of these, on a line that does not start as a comment.
#   on_request  `ocr-web init` adds it only when it is named.
#   matching, harmless   Examples, each as a file name and its text.

languages:
  python: ["*.py"]
  javascript: ["*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.vue"]
  go: ["*.go"]
  java: ["*.java"]
  csharp: ["*.cs"]
  php: ["*.php"]
  ruby: ["*.rb"]
  rust: ["*.rs"]
  c: ["*.c", "*.h", "*.cc", "*.cpp"]
  shell: ["*.sh", "Dockerfile"]
  github-actions: [".github/workflows/*.yml", ".github/workflows/*.yaml"]
vendored: ["vendor/", "node_modules/", "third_party/", "*.min.js"]
tests: ["test/", "tests/", "__tests__/", "spec/", "examples/", "test_*", "*_test.*", "*.test.*", "*.spec.*"]

patterns:
  - id: merge-conflict-marker
    in_tests: true
    regex: '(?m)^<{7} \S.*\n(?:.*\n)*?={7}\n(?:.*\n)*?>{7} \S'
    severity: high
    category: bug
    message: A merge conflict is left unresolved.
    fix: Keep the right side, and delete the markers.
    cwe: CWE-1164
    matching:
      - [app.yaml, "<<<<<<< HEAD\nport: 80\n=======\nport: 81\n>>>>>>> main"]
    harmless:
      - [README.rst, "Install\n=======\n\nRun make."]

  - id: debugger-left-in
    languages: [python, javascript, ruby]
    in_tests: true
    regex: '(?m)^[ \t]*(?:(?:import \w+; *)?(?:breakpoint|i?pdb\.set_trace)\(\)|debugger;?|binding\.(?:pry|irb)|byebug)[ \t]*$'
    severity: medium
    category: bug
    message: A breakpoint is left in the code.
    fix: Remove it.
    cwe: CWE-489
    matching:
      - [cart.py, "    import pdb; pdb.set_trace()"]
      - [cart.ts, "  debugger;"]
      - [cart.rb, "  binding.pry"]
    harmless:
      - [cart.py, "    editor.breakpoint()"]
      - [cart.ts, "  debugger.attach(page);"]

  - id: focused-test
    languages: [javascript]
    in_tests: true
    regex: '(?m)^[ \t]*(?:(?:describe|it|test)\.only|fdescribe|fit)\([''"`]'
    severity: medium
    category: tests
    message: This test is focused, so the others are skipped.
    fix: Remove the focus before merging.
    cwe: CWE-489
    matching:
      - [cart.test.js, 'it.only("adds up", () => {']
    harmless:
      - [cart.test.js, 'it("only adds up", () => {']

  - id: hard-coded-credential
    languages: [python, javascript, go, java, csharp, php, ruby, rust, c, shell]
    # A review finds real secrets by itself. This adds plain words, which are often harmless.
    on_request: true
    any_of:
      - '(?i:passw(?:or)?d|secret|api_?key|(?:access|auth|api)_?token)["'']?[ \t]*(?::=|=|: )[ \t]*["''][^"''\s$<{/.:*]{6,}["'']'
    severity: critical
    category: security
    message: A credential is written into the code.
    fix: Read it from the environment or a secret store, and replace the one that was committed.
    cwe: CWE-798
    matching:
      - [db.py, 'password = "sunshine"']
    harmless:
      - [db.py, 'password = os.environ["PASSWORD"]']
      - [pages.go, 'pageResetPassword = "auth/reset"']
      - [mask.js, 'url.password = "******";']
      - [lexer.js, 'return { token: "comment" };']

  - id: sql-built-from-text
    languages: [python, javascript, go, java, csharp, php, ruby]
    any_of:
      - '(?i:\b(?:execute|query|raw)\(\s*f["''](?:select \{|(?:select|insert|update|delete|with)\b[^\n]*(?:[=<>]|like) ?["'']?%?\{))'
      - '(?i:["`](?:select [^"`\n]* from|update \S+ set|delete from) [^"`\n]*(?:=|like) ?''%?(?:\$[a-z_{]|#\{|\{\$|" *[+.]))'
      - '(?:SqlRaw|SqlCommand)\(\$"[^"\n]*[=<>] ?''?\{'
      - '(?i:\b(?:execute|query|raw|exec)\w*\(\s*["`](?:select|insert|update|delete)\b[^"`\n]*(?:[=<>]|like) ?''?%?(?:\$\{|#\{|\$[a-z_]|" *\+[^,\n]*$|%s[^"\n]*" *%))'
      - '\b(?:Query|QueryRow|Exec)\w*\((?:ctx, )?fmt\.Sprintf\(["`][^"`\n]*= ?''?%[sv]'
      - '\.where\("[^"\n]*(?:[=<>]|(?i:like)) ?''?%?#\{'
    severity: high
    category: security
    message: SQL is put together from text, so a value can change the statement.
    fix: Pass the values as parameters.
    cwe: CWE-89
    matching:
      - [db.py, 'db.execute(f"SELECT * FROM users WHERE id = {id}")']
      - [db.js, 'db.query(`SELECT * FROM users WHERE id = ${id}`)']
      - [db.go, 'db.Query(fmt.Sprintf("SELECT * FROM users WHERE id = %s", id))']
      - [Db.java, 'db.executeQuery("SELECT * FROM users WHERE id = " + id);']
      - [Db.cs, 'db.ExecuteSqlRaw($"DELETE FROM users WHERE id = {id}");']
      - [db.php, '$db->query("SELECT * FROM users WHERE id = $id");']
      - [db.php, '$sql = "SELECT * FROM users WHERE name = ''$name''";']
      - [db.rb, 'User.where("id = #{id}")']
    harmless:
      - [db.py, 'db.execute("SELECT * FROM users WHERE id = %s", [id])']
      - [db.py, 'db.execute(f"DELETE FROM {TABLE} WHERE id = %s", [id])']
      - [db.py, 'db.execute(f"PRAGMA journal_mode={MODE}")']
      - [db.py, 'sql = "UPDATE tags SET colour = ''#fff'' WHERE kinds = ''{bug}''"']
      - [db.go, 'db.Query("SELECT * FROM users WHERE id = $1", id)']
      - [db.js, 'db.exec("DELETE FROM visits WHERE time < " + hoursAgo, [hours]);']
      - [Db.cs, 'db.ExecuteSqlInterpolated($"DELETE FROM users WHERE id = {id}");']

  - id: shell-command-from-text
    languages: [python, javascript, go, php, ruby]
    any_of:
      - '\bos\.(?:system|popen)\((?:f["''][^\n]*\{|["''][^"''\n]*["''] *(?:[+%]|\.format))'
      - '\bsubprocess\.\w+\((?:f["'']|["''][^"''\n]*["''] *(?:[+%]|\.format)).*\bshell=True'
      - '(?:\b(?:child_?[pP]rocess|cp)\.|[ \t(=])exec(?:Sync)?\(`[a-z./][^`\n]*\$\{'
      - '\bexec\.Command\("(?:/bin/)?(?:ba)?sh", "-c", (?:fmt\.Sprintf\(|"[^"\n]*" *\+)'
      - '(?:^|[ \t(=])(?:system|shell_exec|passthru)\("[^"\n]*(?:#\{|\$[a-z_])[^"\n]*"\)'
    severity: medium
    category: security
    message: A shell command is put together from text, so a value can add commands of its own.
    fix: Pass the program and its arguments as a list, with no shell.
    cwe: CWE-78
    matching:
      - [run.py, 'subprocess.run(f"convert {name}", shell=True)']
      - [run.js, 'const out = execSync(`convert ${name}`);']
      - [run.go, 'exec.Command("sh", "-c", "convert "+name)']
      - [run.php, 'shell_exec("convert $name");']
      - [run.rb, 'system("convert #{name}")']
    harmless:
      - [run.py, 'subprocess.run(["convert", name])']
      - [run.js, 'const found = pattern.exec(`a${name}`);']
      - [run.rb, 'system("convert", "#{name}.png")']

  - id: request-evaluated
    languages: [python, javascript, php, ruby]
    any_of:
      - '(?:^|[^.\w\n])(?:eval|exec|Function)\([^()\n]*(?:\breq(?:uest)?\.(?:args|form|GET|POST|query|body|params)\b|\$_(?:GET|POST|REQUEST|COOKIE)\b|\bparams\[:)'
    severity: critical
    category: security
    message: A value from the request is run as code.
    fix: Parse the value as data, or look it up in a fixed table of actions.
    cwe: CWE-95
    matching:
      - [views.py, 'total = eval(request.args["sum"])']
      - [routes.js, 'const total = eval(req.body.sum);']
      - [sum.php, 'eval($_POST["sum"]);']
      - [sums.rb, 'eval(params[:sum])']
    harmless:
      - [views.py, 'total = ast.literal_eval(request.args["sum"])']
      - [routes.js, 'const found = pattern.exec(req.body.sum);']

  - id: path-from-request
    languages: [python, javascript, go, php, ruby]
    any_of:
      - '(?:^|[^.\w\n])(?:open|send_file)\((?:request\.(?:args|form|GET|POST)\b|params\[:)'
      - '\b(?:readFile|readFileSync|createReadStream)\((?:path\.join\([^()\n]*)?req\.(?:query|body|params)\b'
      - '\bos\.(?:Open|ReadFile)\(r\.(?:URL\.Query\(\)\.Get|FormValue)\('
      - '\b(?:include|require|readfile|file_get_contents|fopen)(?:_once)?[ (]+(?:[''"][^''"\n]*[''"] *\. *)?\$_(?:GET|POST|REQUEST|COOKIE)\b'
    severity: high
    category: security
    message: The request chooses which file is opened, so `../` reaches any file.
    fix: Resolve the path and check that it is inside the intended folder, or look the file up by an id.
    cwe: CWE-22
    matching:
      - [views.py, 'return send_file(request.args["name"])']
      - [routes.js, 'fs.readFile(path.join(root, req.query.name), done);']
      - [files.go, 'data, err := os.ReadFile(r.FormValue("name"))']
      - [page.php, 'include "pages/" . $_GET["page"];']
      - [files.rb, 'send_file(params[:name])']
    harmless:
      - [views.py, 'return send_from_directory(ROOT, request.args["name"])']
      - [page.php, 'readfile(basename($_GET["page"]));']

  - id: request-echoed-as-html
    languages: [python, javascript, php, ruby]
    any_of:
      - '(?:\becho |<\?= *)(?:(?:''[^''\n]*''|"[^"\n]*") *[.,] *)?\$_(?:GET|POST|REQUEST|COOKIE)\[[^\]\n]*\] *(?:[;.,]|\?>)'
      - '\bres\.send\((?:`[^`\n]*\$\{|["''][^"''\n]*["''] *\+ *)req\.(?:query|body|params)\b'
      - '\.innerHTML *\+?= *(?:window\.)?location\.(?:hash|search|href)\b'
      - '\b(?:mark_safe|Markup)\((?:f["''][^{\n]*\{)?request\.(?:args|form|GET|POST)\b'
      - '\bparams\[:\w+\]\.html_safe\b'
    severity: high
    category: security
    message: A value from the request goes into the page unescaped, so it can carry a script.
    fix: Escape the value, or give it to a template that does.
    cwe: CWE-79
    matching:
      - [hello.php, 'echo "Hello " . $_GET["name"];']
      - [routes.js, 'res.send(`<h1>${req.query.name}</h1>`);']
      - [views.py, 'title = mark_safe(request.GET["name"])']
      - [hello.rb, 'params[:name].html_safe']
    harmless:
      - [hello.php, 'echo "Hello " . htmlspecialchars($_GET["name"]);']
      - [routes.js, 'res.send(`<h1>${escape(req.query.name)}</h1>`);']

  - id: unsafe-deserialisation
    languages: [python, java, csharp, php, ruby]
    any_of:
      - '\b(?:pickle|marshal|dill)\.loads\(|\bMarshal\.load\('
      - '\byaml\.(?:unsafe_load\(|load\([^,()]*(?:\([^()]*\))?\)[ \t]*$)'
      - '\bnew ObjectInputStream\(|\bBinaryFormatter\('
      - '\bunserialize\((?:\w+\()?(?:\$_(?:GET|POST|REQUEST|COOKIE)\b|\$request->)[^,\n]*$'
    severity: high
    category: security
    message: This deserialiser can run code that is hidden in its input.
    fix: Use JSON or a safe loader, unless the bytes can only come from this program.
    cwe: CWE-502
    matching:
      - [load.py, 'cart = pickle.loads(body)']
      - [Load.java, 'var in = new ObjectInputStream(socket.getInputStream());']
      - [Load.cs, 'var formatter = new BinaryFormatter();']
      - [load.php, '$cart = unserialize(base64_decode($_COOKIE["cart"]));']
      - [load.rb, 'cart = Marshal.load(body)']
    harmless:
      - [load.py, 'cart = yaml.load(body, Loader=yaml.SafeLoader)']
      - [load.php, '$cart = unserialize($_POST["cart"], ["allowed_classes" => false]);']
      - [load.php, 'return unserialize($cached);']

  - id: tls-not-verified
    languages: [python, javascript, go, php, ruby, rust]
    any_of:
      - '\bverify=False\b|\b_create_unverified_context\('
      - '\bInsecureSkipVerify:[ \t]*true\b|\brejectUnauthorized:[ \t]*false\b'
      - '\bCURLOPT_SSL_VERIFYPEER *(?:,|=>) *(?:false|0)\b'
      - '\bverify_mode *= *OpenSSL::SSL::VERIFY_NONE[ \t]*$|\bdanger_accept_invalid_certs\(true\)'
    severity: high
    category: security
    message: The server's certificate is not checked.
    fix: Leave the check on, and trust your own certificate authority if you have one.
    cwe: CWE-295
    matching:
      - [get.py, 'session.get(url, verify=False)']
      - [get.js, 'new https.Agent({ rejectUnauthorized: false })']
      - [get.go, '&tls.Config{InsecureSkipVerify: true}']
      - [get.php, 'curl_setopt($curl, CURLOPT_SSL_VERIFYPEER, false);']
      - [get.rb, 'http.verify_mode = OpenSSL::SSL::VERIFY_NONE']
      - [get.rs, 'Client::builder().danger_accept_invalid_certs(true)']
    harmless:
      - [get.py, 'session.get(url, verify=bundle)']
      - [get.go, '&tls.Config{InsecureSkipVerify: options.Insecure}']

  - id: jwt-not-verified
    languages: [python, javascript]
    any_of:
      - '["'']verify_signature["'']: *False\b'
      - '\balgorithms["'']? *[:=] *\[[^\]\n]*["'']none["'']'
    severity: high
    category: security
    message: The token's signature is not checked, so anyone can write its claims.
    fix: Verify it with the issuer's key and a fixed list of algorithms before you trust a claim.
    cwe: CWE-347
    matching:
      - [login.py, 'claims = jwt.decode(token, options={"verify_signature": False})']
      - [login.js, 'jwt.verify(token, key, { algorithms: ["HS256", "none"] });']
    harmless:
      - [login.py, 'claims = jwt.decode(token, key, algorithms=["RS256"])']

  - id: broken-cipher
    languages: [python, javascript, go, java, csharp]
    any_of:
      - '\bCipher\.getInstance\("(?:(?:DES|DESede|RC2|RC4)\b|AES"|AES/ECB)'
      - '\bAES\.MODE_ECB\b|\b(?:DES|ARC4)\.new\(|\bCipherMode\.ECB\b|\b(?:des|rc4)\.NewCipher\('
      - '\bcreateCipheriv\(["''](?:des|rc4|aes-\d+-ecb)'
    severity: medium
    category: security
    message: This cipher or mode does not keep data secret.
    fix: Use AES-GCM or ChaCha20-Poly1305, unless a protocol that you must speak requires this one.
    cwe: CWE-327
    matching:
      - [Vault.java, 'var cipher = Cipher.getInstance("AES/ECB/PKCS5Padding");']
      - [vault.py, 'cipher = AES.new(key, AES.MODE_ECB)']
      - [vault.js, 'crypto.createCipheriv("aes-128-ecb", key, null);']
      - [vault.go, 'block, err := des.NewCipher(key)']
      - [Vault.cs, 'aes.Mode = CipherMode.ECB;']
    harmless:
      - [Vault.java, 'var cipher = Cipher.getInstance("AES/GCM/NoPadding");']

  - id: fast-password-hash
    languages: [python, javascript, go, java, php, ruby]
    any_of:
      - '(?i:\b(?:md5|sha1|sha256)(?:hex|\.sum\d*|\.hexdigest)?\((?:\[\]byte\()?\$?(?:\w+\.)?passw(?:or)?d(?:\.encode\([^()\n]*\))?\))'
      - '\bcreateHash\(["''](?:md5|sha1|sha256)["'']\)\.update\((?:\w+\.)?password\)'
    severity: medium
    category: security
    message: A password is hashed with a fast function, so a stolen hash is easy to crack.
    fix: Use Argon2, scrypt or bcrypt, unless a protocol that you must speak requires this hash.
    cwe: CWE-916
    matching:
      - [users.py, 'stored = hashlib.sha256(password.encode()).hexdigest()']
      - [users.js, 'crypto.createHash("md5").update(password).digest("hex");']
      - [users.go, 'stored := sha256.Sum256([]byte(password))']
      - [Users.java, 'var stored = DigestUtils.md5Hex(password);']
      - [users.php, '$stored = md5($password);']
      - [users.rb, 'stored = Digest::SHA1.hexdigest(password)']
    harmless:
      - [users.py, 'etag = hashlib.md5(body).hexdigest()']

  - id: guessable-secret
    languages: [python, javascript, java, php]
    any_of:
      - '(?i:token|secret|password|salt|otp|api_?key)["'']? *[:=] [^=\n]*(?:\bMath\.random\(|\.join\(random\.choices?\(|[ (]random\.getrandbits\(|\bnew Random\(|\b(?:mt_rand|uniqid)\()'
    severity: high
    category: security
    message: A secret is made with a random generator whose output can be predicted.
    fix: Use the system's secure generator, such as secrets, crypto.randomBytes, SecureRandom or random_bytes.
    cwe: CWE-338
    matching:
      - [reset.js, 'const token = Math.random().toString(36);']
      - [reset.py, 'token = "".join(random.choices(LETTERS, k=32))']
      - [Reset.java, 'int otp = new Random().nextInt(1000000);']
      - [reset.php, '$token = md5(uniqid());']
    harmless:
      - [retry.js, 'const delay = Math.random() * 1000;']
      - [sign.js, 'const nonce = Math.random().toString();']
      - [sample.py, 'token = random.choice(vocabulary)']
      - [reset.py, 'token = secrets.token_urlsafe()']

  - id: world-writable
    languages: [python, javascript, go, php, ruby, shell]
    any_of:
      - '\bchmod +(?:-\w+ +)*(?:0?777|a\+rwx) '
      - '\b[cC]hmod(?:Sync)?\((?:[^()\n]*, *)?0o?(?:777|666)\b'
    severity: medium
    category: security
    message: Every user of the machine may change this file.
    fix: Give it to the user or group that needs it, with a mode such as 750 or 640.
    cwe: CWE-732
    matching:
      - [Dockerfile, 'RUN chmod -R 777 /app']
      - [install.py, 'os.chmod(path, 0o777)']
      - [install.go, 'err := os.Chmod(path, 0666)']
    harmless:
      - [Dockerfile, 'RUN chmod 1777 /scratch']
      - [install.go, 'err := os.MkdirAll(path, 0777)']

  - id: workflow-script-injection
    languages: [github-actions]
    regex: '(?m)^[ \t]*(?:(?:- )?run: .*|(?:echo|git|gh|curl|if) .*|\w+=.*)\$\{\{ *github\.(?:head_ref|event\.(?:(?:issue|pull_request|comment|review|discussion)\.(?:title|body|head\.ref)|head_commit\.message)) *\}\}'
    severity: high
    category: security
    message: Text that an outsider writes is pasted into the script, so it can run commands in this workflow.
    fix: Pass it through `env`, and use the variable in double quotes.
    cwe: CWE-78
    matching:
      - [.github/workflows/ci.yml, '      - run: echo "${{ github.event.pull_request.title }}"']
    harmless:
      - [.github/workflows/ci.yml, '          TITLE: ${{ github.event.pull_request.title }}']

  - id: unbounded-read
    languages: [c]
    any_of:
      - '(?:^|[ \t(=!])gets\(\w+\)|\bf?scanf\((?:\w+, *)?"[^"\n]*%s'
    severity: high
    category: security
    message: Input of any length is read into a buffer of a fixed size.
    fix: Use fgets, or give the format a width, such as %63s.
    cwe: CWE-120
    matching:
      - [ask.c, '  scanf("%s", name);']
    harmless:
      - [ask.c, '  scanf("%63s", name);']
      - [ask.c, '  fgets(name, sizeof name, stdin);']

  - id: mass-assignment
    languages: [python, php, ruby]
    any_of:
      - '\b(?:new|create|update|assign_attributes)!?\(params(?:\[:\w+\]|\.require\(:\w+\))?\.permit!|^[ \t]*params\.require\(:\w+\)\.permit![ \t]*$'
      - '\b(?:forceFill|forceCreate)\(\$request->all\(\)\)'
      - '\.objects\.create\(\*\*request\.(?:data|POST)\b'
    severity: high
    category: security
    message: The request can set any field of the record, including those that grant rights.
    fix: List the fields that a caller may set.
    cwe: CWE-915
    matching:
      - [users.rb, '    params.require(:user).permit!']
      - [users.php, '$user->forceFill($request->all());']
      - [views.py, 'User.objects.create(**request.data)']
    harmless:
      - [users.rb, '    params.require(:user).permit(:name)']

  - id: swallowed-error
    languages: [python, java, csharp, php]
    any_of:
      - '\bexcept(?: (?:Base)?Exception(?: as \w+)?)?:\s*pass[ \t]*$'
      - '\bcatch\s*(?:\(\\?(?:Exception|Throwable)(?: \$?(?:e|ex|t))?\))?\s*\{\s*\}'
    severity: medium
    category: error-handling
    message: Every error is caught and dropped.
    fix: Catch only what you expect, and log or raise the rest. If dropping it is right, say why in a comment.
    cwe: CWE-390
    matching:
      - [save.py, "except Exception:\n    pass"]
      - [Save.cs, "} catch { }"]
      - [save.php, "} catch (Throwable $e) {}"]
      - [Save.java, "} catch (Exception e) {\n}"]
    harmless:
      - [save.py, "except KeyError:\n    pass"]
      - [Save.java, "} catch (NumberFormatException ignored) {\n}"]
      - [Save.java, "} catch (Exception e) {\n  // The cache is optional.\n}"]

  - id: n-plus-one-query
    languages: [python, javascript]
    any_of:
      - '\bfor\b[^\n]*[:{][ \t]*\n[ \t]+[^\n]*(?:\.objects\.get\(|= \w+\.objects\.filter\(|\.(?:findOne|findUnique|findById|findByPk)\()'
    severity: medium
    category: performance
    message: A query runs once for each item of a loop (N+1).
    fix: Load all the rows in one query before the loop, with a join, a prefetch or an IN list.
    cwe: CWE-1073
    matching:
      - [report.py, "for order in orders:\n    user = User.objects.get(id=order.user_id)"]
      - [report.js, "for (const order of orders) {\n  const user = await User.findById(order.userId);"]
    harmless:
      - [report.py, "users = User.objects.filter(id__in=ids)\nfor user in users:\n    print(user)"]
      - [rename.py, "for old, new in zones:\n    User.objects.filter(zone=old).update(zone=new)"]

  - id: request-without-timeout
    languages: [python]
    any_of:
      - '(?:^|[ \t(=])requests\.(?:get|post|put|patch|delete|head)\((?:[\w.]+|f?"[^"\n]*"|f?''[^''\n]*'')(?:, *(?:params|data|json|headers|auth|stream)=[\w.]+)*\)'
    severity: medium
    category: error-handling
    message: This request has no timeout, so a silent server makes it wait for ever.
    fix: Pass `timeout`.
    cwe: CWE-1088
    matching:
      - [rates.py, 'answer = requests.get(url, headers=headers)']
    harmless:
      - [rates.py, 'answer = requests.get(url, headers=headers, timeout=10)']

  - id: mutable-default-argument
    languages: [python]
    regex: '(?m)^[ \t]*(?:async )?def \w+\([^()]*\w\]? ?= ?(?:\[\]|\{\})\s*[,)]'
    severity: low
    category: bug
    message: This default is made once, so every call shares whatever is added to it.
    fix: Default to None, and make the list or dictionary inside the function.
    cwe: CWE-665
    matching:
      - [cart.py, 'def add(item, items=[]):']
    harmless:
      - [cart.py, "def add(item, items=None):\n    fill(items, extra=[])"]

  - id: async-for-each
    languages: [javascript]
    any_of:
      - '\.forEach\(async\b'
    severity: medium
    category: concurrency
    message: forEach does not wait for an async callback, so the code after it runs early and errors are lost.
    fix: Use `for...of` with await, or Promise.all with map.
    cwe: CWE-252
    matching:
      - [save.ts, 'orders.forEach(async (order) => {']
    harmless:
      - [save.ts, 'await Promise.all(orders.map(async (order) => {']

  - id: string-compared-by-identity
    languages: [java]
    regex: '(?m)^[ \t]*(?:(?:\} else )?if|while|return)\b[^"\n]*[\w)] [=!]= "'
    severity: medium
    category: bug
    message: This compares two strings as objects, so equal text can count as different.
    fix: Use equals.
    cwe: CWE-597
    matching:
      - [Role.java, 'if (role == "admin") {']
    harmless:
      - [Role.java, 'if (role != null && role.equals("a == " + b)) {']

  - id: defer-before-error-check
    languages: [go]
    regex: '(?m)^[ \t]*\w+, err :?= .*\n[ \t]*defer \w+\.Body\.Close\(\)'
    severity: high
    category: null-safety
    message: The response is used before the error is checked, so a failed request panics.
    fix: Check the error first, and then defer the Close.
    cwe: CWE-476
    matching:
      - [get.go, "\tresp, err := http.Get(url)\n\tdefer resp.Body.Close()"]
    harmless:
      - [get.go, "\tresp, err := http.Get(url)\n\tif err != nil {\n\t\treturn err\n\t}\n\tdefer resp.Body.Close()"]
