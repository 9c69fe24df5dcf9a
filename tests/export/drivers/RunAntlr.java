// Generates and compiles the parsers of G0.g4, G1.g4 and so on, whose inputs have the
// encodings that the arguments give. Then it answers each line "CASE HEX" with 1 or 0.
import java.io.*;
import java.net.*;
import java.util.*;
import javax.tools.ToolProvider;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.*;

public class RunAntlr {
    public static void main(String[] encodings) throws Exception {
        var grammars = new ArrayList<>(List.of("-Werror", "-no-listener", "-encoding", "UTF-8"));
        var sources = new ArrayList<>(List.of("-proc:none", "-encoding", "UTF-8"));
        for (int number = 0; number < encodings.length; number++) {
            grammars.add("G" + number + ".g4");
            sources.addAll(List.of("G" + number + "Lexer.java", "G" + number + "Parser.java"));
        }
        var tool = new Tool(grammars.toArray(String[]::new));
        tool.processGrammarsOnCommandLine();
        var compiler = ToolProvider.getSystemJavaCompiler();
        if (tool.getNumErrors() > 0 || compiler.run(null, null, null, sources.toArray(String[]::new)) != 0) {
            System.exit(1);
        }
        var loader = new URLClassLoader(new URL[] {new File(".").toURI().toURL()});
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ", -1);
            var text = new String(HexFormat.of().parseHex(words[1]), encodings[Integer.parseInt(words[0])]);
            var lexer = (Lexer) loader.loadClass("G" + words[0] + "Lexer")
                    .getConstructor(CharStream.class).newInstance(CharStreams.fromString(text));
            var parser = (Parser) loader.loadClass("G" + words[0] + "Parser")
                    .getConstructor(TokenStream.class).newInstance(new CommonTokenStream(lexer));
            parser.removeErrorListeners();
            parser.getClass().getMethod("start").invoke(parser);
            System.out.print(parser.getNumberOfSyntaxErrors() == 0 ? 1 : 0);
        }
        System.out.println();
    }
}
