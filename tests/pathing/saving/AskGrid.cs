// Prints what examples/UnwalkGrid.cs answers for each FILE.json, about its cells and the points in FILE.points.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;

static class AskGrid
{
    static void Main(string[] files)
    {
        // A culture in which the default parser misreads every fraction and refuses every negative number.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        culture.NumberFormat.NumberGroupSeparator = ".";
        culture.NumberFormat.NegativeSign = "\u2212";
        Thread.CurrentThread.CurrentCulture = culture;
        foreach (string file in files)
        {
            try { Console.WriteLine(Answers(file)); }
            catch (FormatException error) { Console.WriteLine("{\"error\": " + Text(error.Message) + "}"); }
        }
    }

    static string Answers(string file)
    {
        var grid = new UnwalkGrid(Encoding.UTF8.GetString(File.ReadAllBytes(file)));
        var cells = Enumerable.Range(0, grid.CellCount).Select(cell => List(
            grid.Walkable(cell) ? "true" : "false",
            List(Number(grid.X(cell)), Number(grid.Height(cell)), Number(grid.Z(cell))),
            List(grid.Neighbors(cell).Select(Move).ToArray())));
        var found = File.ReadAllLines(Path.ChangeExtension(file, "points"))
            .Select(line => line.Split(' ').Select(word => double.Parse(word, CultureInfo.InvariantCulture)).ToArray())
            .Select(point => Number(grid.CellAt(point[0], point[1], point[2])));
        return "{\"cells\": " + List(cells.ToArray()) + ", \"found\": " + List(found.ToArray()) + "}";
    }

    static string Move(UnwalkGrid.Move move) => List(Number(move.Cell), Number(move.Cost), Text(move.Kind), Text(move.Name));

    static string List(params string[] items) => "[" + string.Join(",", items) + "]";

    static string Number(double value) => value.ToString("R", CultureInfo.InvariantCulture);

    static string Text(string text) => "\"" + string.Concat(text.Select(c => "\\u" + ((int)c).ToString("x4"))) + "\"";
}
